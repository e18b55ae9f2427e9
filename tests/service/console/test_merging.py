"""How two edits of one game file are merged."""

from pathlib import Path

import evenmatch_service
from tests.support.browser import serving_files

CASES = {
    # A word is a line. Base, mine, theirs: the result, or the results of keeping each side.
    ("a b c", "A b c", "a B c"): "A B c",
    ("a b c", "a c", "a b C"): "a C",
    ("a b c", "A B c", "a B C"): "A B C",
    ("[w] k [b] k", "[w] K [b] k", "[w] k [b] K"): "[w] K [b] K",
    ("[w] k", "[w] k x", "[w] k x"): "[w] k x",
    ("[w] k", "[w] k [b] x", "[w] k y"): "[w] k y [b] x",
    ("[w] k", "[w] k y", "[w] k [b] x"): "[w] k y [b] x",
    ("a b c", "A X c", "a Y C"): ["A X C", "A Y C"],
    ("a b c", "a c", "a B c"): ["a c", "a B c"],
    ("[w] k", "[w] k x [b]", "[w] k y [c]"): ["[w] k x [b]", "[w] k y [c]"],
}
SCRIPT = """async (cases) => {
    const { merge } = await import("/merging.js");
    return cases.map((texts) => {
        const [base, mine, theirs] = texts.map((text) => text.replaceAll(" ", "\\n"));
        const merged = merge(mine, base, theirs);
        const sides = [merged.mine, merged.theirs].map((text) => text.replaceAll("\\n", " "));
        return merged.conflicts.length ? sides : sides[0];
    });
}"""


def test_only_changes_to_the_same_line_conflict(tabs):
    with serving_files(Path(evenmatch_service.__file__).with_name("console")) as origin:
        page = tabs.new_page()
        page.goto(f"{origin}/diff3/VERSION.txt")
        results = page.evaluate(SCRIPT, [list(case) for case in CASES])
    assert dict(zip(CASES, results, strict=True)) == CASES
