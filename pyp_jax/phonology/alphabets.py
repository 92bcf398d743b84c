"""ASCII phonetic alphabets, symbol by symbol in IPA."""

TIES = "\u0361\u035c"
NON_SYLLABIC = "\u032f"


def _table(pairs: str) -> dict[str, str]:
    items = pairs.split()
    return dict(zip(items[::2], items[1::2], strict=True))


_ARPABET_VOWELS = _table(
    "AA ɑ AE æ AH ʌ AO ɔ AW aʊ AX ə AXR ɚ AY aɪ EH ɛ ER ɝ EY eɪ IH ɪ IX ɨ IY i OW oʊ OY ɔɪ"
    " UH ʊ UW u UX ʉ"
)
ARPABET = (
    {name + stress: ipa for name, ipa in _ARPABET_VOWELS.items() for stress in ("", "0", "1", "2")}
    | _table("AH0 ə ER0 ɚ")
    | _table(
        "B b CH tʃ D d DH ð DX ɾ EL l̩ EM m̩ EN n̩ F f G ɡ HH h JH dʒ K k L l M m N n NG ŋ P p Q ʔ"
        " R ɹ S s SH ʃ T t TH θ V v W w WH ʍ Y j Z z ZH ʒ"
    )
)
ARPABET_STRESS = {"0": "", "1": "ˈ", "2": "ˌ"}

X_SAMPA = (
    {letter: letter for letter in "abcdefghijklmnopqrstuvwxyz."}
    | _table(
        r"""
    A ɑ B β C ç D ð E ɛ F ɱ G ɣ H ɥ I ɪ J ɲ K ɬ L ʎ M ɯ N ŋ O ɔ P ʋ Q ɒ R ʁ S ʃ T θ U ʊ V ʌ
    W ʍ X χ Y ʏ Z ʒ @ ə { æ } ʉ 1 ɨ 2 ø 3 ɜ 4 ɾ 5 ɫ 6 ɐ 7 ɤ 8 ɵ 9 œ & ɶ ? ʔ
    b_< ɓ d_< ɗ g_< ɠ d` ɖ l` ɭ n` ɳ r` ɽ s` ʂ t` ʈ z` ʐ @` ɚ 3` ɝ r\` ɻ
    h\ ɦ j\ ʝ l\ ɺ p\ ɸ r\ ɹ s\ ɕ v\ ʋ x\ ɧ z\ ʑ B\ ʙ G\ ɢ H\ ʜ I\ ᵻ J\ ɟ K\ ɮ L\ ʟ M\ ɰ N\ ɴ
    O\ ʘ R\ ʀ U\ ᵿ X\ ħ @\ ɘ 3\ ɞ ?\ ʕ |\ ǀ |\|\ ǁ !\ ǃ =\ ǂ <\ ʢ >\ ʡ
    J\_< ʄ G\_< ʛ _n ⁿ _l ˡ _1 ¹ _2 ² _3 ³ _4 ⁴ _5 ⁵ _6 ⁶ ! ꜜ ^ ꜛ -\ ‿ <R> ↗ <F> ↘
    " ˈ % ˌ : ː :\ ˑ ' ʲ _j ʲ _h ʰ _w ʷ _G ˠ _?\ ˤ _> ʼ ` ˞
    """
    )
    # A hyphen only keeps symbols apart, and an underscore before no diacritic is a tie bar.
    | {"-": "", "_": TIES[0]}
    | {
        symbol: chr(int(code, 16))
        for symbol, code in _table(
            r"""
    ~ 303 _~ 303 = 329 _= 329 _^ 32f _0 325 _v 32c _t 324 _k 330 _d 32a _a 33a _m 33b _N 33c
    _O 339 _c 31c _+ 31f _- 320 _" 308 _x 33d _e 334 _r 31d _o 31e _A 318 _q 319 _} 31a _X 306
    _T 30b _H 301 _M 304 _L 300 _B 30f _F 302 _\ 302 _R 30c _/ 30c
    """
        ).items()
    }
)
