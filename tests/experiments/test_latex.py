"""Escaping in LaTeX tables."""

from netattack.experiments.latex import format_latex_table


def test_special_characters_are_escaped():
    text = format_latex_table([["A", "B"], ["[my_attack] & 5%", "\\input{x}\n^~$#"]], "a_b")
    assert r"{[}my\_attack{]} \& 5\% & \textbackslash{}input\{x\} \textasciicircum{}" in text
    assert r"\textasciitilde{}\$\# \\" in text and r"\caption{a\_b}" in text


def test_control_characters_are_escaped_in_cells_and_caption():
    name = "a\x00\x1b\x7f\x9b\u202e\udc9b\r\n\u2028b"
    lines = format_latex_table([["A", "B"], [name, name]], name).split("\n")
    expected = r"a\x00\x1b\x7f\x9b\u202e\udc9b b".replace("\\", r"\textbackslash{}")
    assert rf"\caption{{{expected}}}" in lines
    assert rf"{expected} & {expected} \\" in lines
    assert all(map(str.isprintable, lines))
