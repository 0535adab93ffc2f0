package text

import (
	"strconv"
	"strings"
	"testing"
)

func TestPrintable(t *testing.T) {
	for in, want := range map[string]string{
		"naïve 核.ll":           "naïve 核.ll",
		"a\x1b[2Jb\r\n\t":      `a\x1b[2Jb\r\n\t`,
		"\u009b\u202e\u2028":   `\u009b\u202e\u2028`,
		"half \xe2\x82 a rune": `half \xe2\x82 a rune`,
	} {
		if got := Printable(in); got != want {
			t.Errorf("Printable(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	for in, want := range map[string]string{
		"vgpr_spills":        "vgpr_spills",
		"__a__ *b* `c` $d$":  "\\_\\_a\\_\\_ \\*b\\* \\`c\\` \\$d\\$",
		"<b>&amp;|\n":        `&lt;b&gt;&amp;amp;&#124;\\n`,
		"![x](y)":            `!\[x\](y)`,
		"@team #1":           "!@!team !#!1",
		"http://a www.b.org": "http!:!//a www!.!b.org",
	} {
		if got := strings.ReplaceAll(Markdown(in), zeroWidthSpace, "!"); got != want {
			t.Errorf("Markdown(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestFunction(t *testing.T) {
	const symbol = "_ZN4demo6detail11scan_kernelILi256EfEEvPT0_i"
	for width, want := range map[int]string{
		100: "void demo::detail::scan_kernel<256, float>(float*, int)",
		50:  "demo::detail::scan_kernel<256, float>" + tag(symbol),
		30:  "scan_kernel<256,float>" + tag(symbol),
		20:  "scan_kernel<25…" + tag(symbol),
	} {
		if got := Function(symbol, width); got != want {
			t.Errorf("at width %d: got %q, want %q", width, got, want)
		}
	}
}

func TestShortenedNamesStayDistinct(t *testing.T) {
	seen := map[string]bool{}
	for i := range 100 {
		n := strconv.Itoa(i)
		for _, symbol := range []string{
			"_Z27a_rather_long_template_nameILi" + n + "EEvv",
			"a_long_common_start_" + n + "_and_a_long_common_end",
		} {
			short := Function(symbol, 24)
			if seen[short] || Width(short) > 24 {
				t.Errorf("%s became %s", symbol, short)
			}
			seen[short] = true
		}
	}
}

// doubling is a short symbol in which each template argument is a pair of the one before.
func doubling(levels int) string {
	symbol := "_Z1fI1pIiiE"
	for i := 1; i <= levels; i++ {
		previous := "S" + strings.ToUpper(strconv.FormatInt(int64(i), 36)) + "_"
		symbol += "S0_I" + previous + previous + "E"
	}
	return symbol + "Evv"
}

func FuzzFunction(f *testing.F) {
	for _, symbol := range []string{
		"", "_Z", "_Z3f\x1bfv", "_ZN4demo6detail11scan_kernelILi256EfEEvPT0_i", doubling(3), doubling(80),
		"_Z1f" + strings.Repeat("P", 2000) + "i", "_Z1f" + strings.Repeat("P", 100_000), strings.Repeat("核", 50),
	} {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) {
		// Cutting can regroup combining characters, which moves the width a little.
		if got := Function(symbol, 40); Width(got) > 44 || got != Printable(got) {
			t.Errorf("got %q", got)
		}
	})
}
