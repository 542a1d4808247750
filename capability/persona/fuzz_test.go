package persona

import "testing"

func FuzzSettingAFieldChangesNoOther(f *testing.F) {
	f.Add(User.Template())
	f.Add("* **Name:** Ada\r\n- Other:\r\nno end")
	key := fieldsOf(User.Template())[0].key
	f.Fuzz(func(t *testing.T, text string) {
		changed, err := User.with(text, key, "new value")
		if err != nil || valueOf(changed, key) != "new value" {
			t.Fatalf("%q becomes %q: %v", text, changed, err)
		}
		for _, other := range fieldsOf(text) {
			if other.key != key && valueOf(changed, other.key) != valueOf(text, other.key) {
				t.Fatalf("%q becomes %q", text, changed)
			}
		}
	})
}
