package notation

import "testing"

func TestFormulas(t *testing.T) {
	for markup, want := range map[string]string{
		`<mfrac><mn>3</mn> <mn>4</mn></mfrac>`:                                                                        `$\frac{3}{4}$`,
		`<msup><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></msup>`:                                          `${a+1}^{2}$`,
		`<msubsup><mo>∫</mo><mn>0</mn><mi>n</mi></msubsup><mroot><mi>x</mi><mn>3</mn></mroot>`:                        `$∫_{0}^{n}\sqrt[3]{x}$`,
		`<mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac>`:                                                         `${n \atop k}$`,
		`<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mn>3</mn></mtd></mtr></mtable>`:      `$\begin{matrix}1 & 2 \\ 3\end{matrix}$`,
		`<semantics><mi>x</mi><annotation encoding=application/x-tex>{\displaystyle \hat x}</annotation></semantics>`: `$\hat x$`,
		`<semantics><mi>x</mi><annotation encoding=StarMath>other</annotation></semantics>`:                           `$x$`,
		`<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>`:                                `${}_{6}^{14}C$`,
		`<mfrac><mn>1</mn></mfrac>`: `$\frac{1}{}$`,
	} {
		if got := FormulaIn("<math>" + markup + "</math>"); got != want {
			t.Errorf("%s: got %s", markup, got)
		}
	}
}
