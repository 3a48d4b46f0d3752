package escape

import "strings"

// MaxComment leaves room below the 65,536 characters that GitHub takes in a comment.
const MaxComment = 60_000

var markup = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "|", `\|`, "`", "\\`", "*", `\*`, "[", `\[`, `\`, `\\`,
	"_", `\_`, "~", `\~`, "$", `\$`, "@", "@\u200B",
)

// Markdown keeps text from being markup, from leaving its table cell, or from mentioning anyone.
func Markdown(text string) string { return markup.Replace(OneLine(text)) }
