package handbook

import (
	"strings"
	"unicode"
)

// plainLetters gives the letter that people type for one with an accent. Й is not among
// them: it is a letter of its own.
var plainLetters = func() map[rune]rune {
	plain := map[rune]rune{}
	for letter, accented := range map[rune]string{
		'е': "ё", 'a': "àáâãäåāăą", 'c': "çćĉċč", 'd': "ďđ", 'e': "èéêëēĕėęě", 'g': "ĝğġģ", 'h': "ĥħ",
		'i': "ìíîïĩīĭį", 'j': "ĵ", 'k': "ķ", 'l': "ĺļľł", 'n': "ñńņň", 'o': "òóôõöøōŏő", 'r': "ŕŗř",
		's': "śŝşšș", 't': "ţťț", 'u': "ùúûüũūŭůűų", 'w': "ŵ", 'y': "ýÿŷ", 'z': "źżž",
		'α': "ά", 'ε': "έ", 'η': "ή", 'ι': "ίϊΐ", 'ο': "ό", 'υ': "ύϋΰ", 'ω': "ώ", '\'': "‘’ʻʼ",
	} {
		for _, r := range accented {
			plain[r] = letter
		}
	}
	return plain
}()

// composed joins the Cyrillic letters that some systems send as a letter and a mark.
var composed = strings.NewReplacer(
	"и\u0306", "й", "И\u0306", "й", "у\u0306", "ў", "У\u0306", "ў", "і\u0308", "ї", "І\u0308", "ї",
)

// fold returns the form in which names are matched and ordered. It is done here because what
// a database calls lower case depends on its locale.
func fold(name string) string {
	if strings.Contains(name, "\u0306") || strings.Contains(name, "\u0308") {
		name = composed.Replace(name)
	}
	return strings.Join(strings.Fields(strings.Map(foldRune, name)), " ")
}

func foldRune(r rune) rune {
	if !unicode.IsLetter(r) {
		switch {
		case unicode.Is(unicode.Dash, r):
			return ' '
		case unicode.In(r, unicode.Inherited, unicode.Cf): // an accent on its own, or nothing visible
			return -1
		}
	}
	r = unicode.ToLower(unicode.ToUpper(r)) // Going by the capital joins ı with i, and ς with σ.
	if plain, ok := plainLetters[r]; ok {
		return plain
	}
	return r
}
