"""Split C into tokens that pycparser can read, and from which the source can be printed again."""

from __future__ import annotations

import re
from collections.abc import Sequence

from refc.frontend.types import FLOATING_SIZES
from refc.tree import Token

OPENMP = "PPPRAGMA"  # The type of a whole `#pragma omp` line.
OTHER_PRAGMA = "OTHER_PRAGMA"


_KEYWORDS = (
    "auto break case char const continue default do double else enum extern float for goto if "
    "inline int long register restrict return short signed sizeof static struct switch typedef "
    "union unsigned void volatile while __builtin_va_arg __int128 _Bool _Complex _Generic "
    "_Noreturn _Thread_local _Static_assert _Atomic _Alignof _Alignas"
)
# With pycparser's name for each. One must come before those that it starts with.
_PUNCTUATORS = {
    "...": "ELLIPSIS", "<<=": "LSHIFTEQUAL", ">>=": "RSHIFTEQUAL", "++": "PLUSPLUS",
    "--": "MINUSMINUS", "->": "ARROW", "&&": "LAND", "||": "LOR", "<<": "LSHIFT", ">>": "RSHIFT",
    "<=": "LE", ">=": "GE", "==": "EQ", "!=": "NE", "*=": "TIMESEQUAL", "/=": "DIVEQUAL",
    "%=": "MODEQUAL", "+=": "PLUSEQUAL", "-=": "MINUSEQUAL", "&=": "ANDEQUAL", "|=": "OREQUAL",
    "^=": "XOREQUAL", "<:": "LBRACKET", ":>": "RBRACKET", "<%": "LBRACE", "%>": "RBRACE",
    "=": "EQUALS", "+": "PLUS", "-": "MINUS", "*": "TIMES", "/": "DIVIDE", "%": "MOD", "|": "OR",
    "&": "AND", "~": "NOT", "^": "XOR", "!": "LNOT", "<": "LT", ">": "GT", "?": "CONDOP",
    "(": "LPAREN", ")": "RPAREN", "[": "LBRACKET", "]": "RBRACKET", "{": "LBRACE", "}": "RBRACE",
    ",": "COMMA", ".": "PERIOD", ";": "SEMI", ":": "COLON",
}  # fmt: skip

# GNU's other spellings of keywords.
STANDARD_SPELLINGS = {
    f"__{word}{end}": word
    for word in ("const", "volatile", "restrict", "inline", "signed")
    for end in ("", "__")
} | {"__thread": "_Thread_local", "__complex__": "_Complex"}

TOKEN_TYPES = {word: word.upper() for word in _KEYWORDS.split()}
TOKEN_TYPES |= {gnu: TOKEN_TYPES[word] for gnu, word in STANDARD_SPELLINGS.items()}
TOKEN_TYPES |= _PUNCTUATORS
TOKEN_TYPES |= {word: "FLOAT" for word in FLOATING_SIZES if word.startswith("_")}
TOKEN_TYPES |= dict.fromkeys(("typeof", "__typeof", "__typeof__", "__typeof_unqual__"), "TYPEOF")
TOKEN_TYPES |= dict.fromkeys(("asm", "__asm", "__asm__"), "ASM")
TOKEN_TYPES |= dict.fromkeys(("__attribute", "__attribute__"), "ATTRIBUTE")
TOKEN_TYPES |= dict.fromkeys(("__alignof", "__alignof__", "_Alignof"), "SIZEOF")
TOKEN_TYPES |= dict.fromkeys(("__real", "__real__", "__imag", "__imag__"), "PLUS")
TOKEN_TYPES |= dict.fromkeys(("__auto_type", "__builtin_va_list"), "VOID")
TOKEN_TYPES |= {"__extension__": "EXTENSION", "__builtin_offsetof": "OFFSETOF"}
TOKEN_TYPES |= {"__label__": "LOCAL_LABEL"}

TOKEN_PATTERN = (
    r"""(?:u8|[LuU])?(?:"(?:\\(?:.|\n)|[^"\\\n])*"|'(?:\\(?:.|\n)|[^'\\\n])*')"""
    r"|\.?\d(?:[eEpP][+-]|[\w.])*"
    r"|(?:[\w$]+|\\[uU])+"
    rf"|{'|'.join(re.escape(text) for text in _PUNCTUATORS if len(text) > 1)}|\S"
)
WORDS = re.compile(TOKEN_PATTERN)
_SPACED_WORDS = re.compile(rf"(\s*)({TOKEN_PATTERN})")


def classify(word: str) -> str:
    if known := TOKEN_TYPES.get(word):
        return known
    if len(word) > 1 and word[-1] in "\"'":
        return "STRING_LITERAL" if word[-1] == '"' else "CHAR_CONST"
    if word[0].isdigit() or word[0] == ".":
        return "INT_CONST_DEC"  # The binder tells integers from floating constants.
    return "ID" if word[0].isalpha() or word[0] in "_$" or len(word) > 1 else "STRAY"


def split_tokens(text: str, filename: str, lineno: int, column: int) -> list[Token]:
    """Split preprocessed text, all of which counts as one line."""
    tokens: list[Token] = []
    for space, word in _SPACED_WORDS.findall(text.rstrip()):
        spaced = bool(space) or not tokens
        tokens.append(Token(classify(word), word, lineno, column, filename, spaced, len(tokens)))
    return tokens


def split_fragment(text: str, filename: str, lineno: int, column: int) -> list[Token]:
    """Split text that has no macros or comments left, so that it prints as it is."""
    tokens = split_tokens(text, filename, lineno, column)
    for token in tokens:
        token.spelling, token.before = token.value, " " if token.spaced else ""
    return tokens


def has_pack_pragma(tokens: Sequence[Token]) -> bool:
    return any(token.type == OTHER_PRAGMA and "pack" in token.value for token in tokens)
