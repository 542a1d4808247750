package policy

func coordGrants() []Rule { return nil }
