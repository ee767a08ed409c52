package rawjson

// Rewrite passes every name, string and number of a valid value through edit; an edited number becomes
// a string. Its result has one spelling per value: members in order, and no spaces.
func Rewrite(value []byte, edit func(string) string) []byte { return rewrite(Scan(value), edit) }

func rewrite(scanner *Scanner, edit func(string) string) []byte {
	switch scanner.Peek() {
	case '{':
		members := map[string][]byte{}
		for name := range scanner.Members() {
			members[edit(string(name))] = rewrite(scanner, edit)
		}
		return FromMap(members)
	case '[':
		var elements [][]byte
		for range scanner.Elements() {
			elements = append(elements, rewrite(scanner, edit))
		}
		return Array(elements)
	case '"':
		return Quote(edit(String(scanner.Value())))
	case 't', 'f', 'n':
		return scanner.Value()
	}
	number := scanner.Value()
	if edited := edit(string(number)); edited != string(number) {
		return Quote(edited)
	}
	return number
}
