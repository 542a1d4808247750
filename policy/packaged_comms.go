package policy

func commsGrants() []Rule { return nil }
