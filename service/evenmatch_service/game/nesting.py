"""Measures a TOML or JSON text before it is parsed, since the parsers have no limits of their own.

tomllib's time and memory grow with the square of a dotted key's length.
"""

import re

MAX_DEPTH = 16
MAX_BRACKETS = 250_000
MAX_WORD_LENGTH = 1000

# Each alternative matches even if it is left open, so the scan never has to go back.
_STRING_OR_COMMENT = re.compile(
    r'""".*?(?:"{3,5}|\Z)|"[^"\n]*"?|'  # In double quotes
    r"'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*",  # In single quotes, or a comment
    re.DOTALL,
)
_LIMITS = {
    rf"\.(?:[^.,=\n]*\.){{{MAX_DEPTH - 1}}}": f"a key of more than {MAX_DEPTH} dotted parts",
    rf"\b\w{{{MAX_WORD_LENGTH + 1}}}": f"a key or number of more than {MAX_WORD_LENGTH} characters",
}


def excess_in(text: str) -> str:
    """A mistake that names a limit which the text passes, and where, or ""."""
    # A pattern that stepped over escapes would keep a hundred bytes for each.
    unescaped = text.replace("\\\\", "_").replace('\\"', "_")
    bare = _STRING_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), unescaped)

    def mistake(found: re.Match[str], what: str) -> str:
        line = bare.count("\n", 0, found.start()) + 1
        return f"has {what}, which is past the limit (at line {line})"

    for pattern, what in _LIMITS.items():
        if found := re.search(pattern, bare):
            return mistake(found, what)
    depth = 0
    for count, found in enumerate(re.finditer(r"[\[\]{}]", bare), 1):
        depth += 1 if found[0] in "[{" else -1
        if depth > MAX_DEPTH:
            return mistake(found, f"arrays or tables nested more than {MAX_DEPTH} deep")
        if count > 2 * MAX_BRACKETS:
            return mistake(found, f"more than {MAX_BRACKETS:,} arrays and tables")
    return ""
