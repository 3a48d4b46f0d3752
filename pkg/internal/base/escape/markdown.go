package escape

import "strings"

// MaxComment limits a pull-request comment, in bytes. It leaves room below GitHub's 65,536 characters.
const MaxComment = 60_000

var markdownEscaper = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "|", `\|`, "`", "\\`", "*", `\*`, "[", `\[`, `\`, `\\`,
	"_", `\_`, "~", `\~`, "$", `\$`, "@", "@\u200B",
)

// Markdown escapes text so that it cannot act as markup, break out of a table cell, or @mention anyone.
func Markdown(text string) string { return markdownEscaper.Replace(OneLine(text)) }
