"""Read expressions and type names without scope.

C can't be parsed without knowing which names are types, so a type is recognised by its looks before
the grammar sees it: it has a keyword, ends in `*`, or is a parenthesised name before an operand.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from refc.directives.model import DirectiveError, Expression, Language, Span
from refc.directives.tokens import Run


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _name_terminals(**spellings: str) -> dict[str, str]:
    return {text: name for name, texts in spellings.items() for text in texts.split()}


_TYPE_WORDS = _split_words(
    "void char short int long float double signed unsigned _Bool _Complex _Atomic __int128 const"
    " volatile struct union enum __typeof__ __typeof typeof"
)
_CXX_TYPE_WORDS = _TYPE_WORDS | _split_words("bool wchar_t class typename decltype")
_CXX_CAST = re.compile(r"(?:static|const|dynamic|reinterpret)_cast\b")
_STATEMENT_WORDS = _split_words(
    "if else for while do switch case default return goto break continue typedef extern static"
    " register"
)
_SIZE_WORDS = _split_words("sizeof _Alignof alignof __alignof__")
_SHARED = _name_terminals(
    OPEN="(", CLOSE=")", OPEN_SQUARE="[", CLOSE_SQUARE="]", COMMA=",", COLON=":", _QUESTION="?"
)
_C = _SHARED | _name_terminals(
    OPEN_BRACE="{",
    CLOSE_BRACE="}",
    SIGN="+ - * &",
    STEP="++ --",
    PREFIX="! ~ __real__ __imag__ __extension__ " + " ".join(_SIZE_WORDS),
    BINARY="/ % << >> < > <= >= == != ^ | && ||",
    ASSIGN="= += -= *= /= %= <<= >>= &= ^= |=",
    MEMBER=". ->",
)
_TERMINALS = {
    "c": _C,
    "c++": _C
    | _name_terminals(PREFIX="not compl new", BINARY="and or xor bitand bitor not_eq .* ->* <=>"),
    "fortran": _SHARED
    | _name_terminals(
        SIGN="+ -",
        PREFIX=".not.",
        BINARY="* / ** // < > <= >= == /= .eq. .ne. .lt. .gt. .le. .ge. .and. .or. .eqv. .neqv.",
        ASSIGN="=",
        MEMBER="%",
    ),
}
_C_NUMBER = re.compile(
    r"""(?ix) (?:0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*) (?:u?(?:ll?|z|wb)?|(?:ll?|z|wb)u)
      | (?:(?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)? | \d+e[+-]?\d+ | 0x[\da-f.]+p[+-]?\d+)
        i?(?:[flq]|f\d+x?|d[fdl])?i?"""
)


def read_expression(run: Run, also: tuple[str, ...] = ()) -> Expression:
    """Read a whole run. `also` admits a `section` or `braces` at the top, or `sections` within."""
    if not run:
        raise run.refuse("an expression is missing")
    terminals = list(_classify(run))
    if len(terminals) == 1 and terminals[0][0] == "OPERAND":
        return terminals[0][1]
    from refc.directives.grammar import parse_terminals

    expression = parse_terminals(terminals, run.end)
    if expression.kind in ("section", "braces", "type") and expression.kind not in also:
        is_array_constructor = run.language == "fortran" and expression.kind == "braces"
        if not is_array_constructor:
            raise run.refuse(f"'{expression.text}' is not an expression")
    if run.language != "fortran":
        _check_c_forms(expression, run.language, takes_sections="sections" in also)
    return expression


def read_type(run: Run) -> Expression:
    """Read a type name: words, `*` and `&`, and whatever brackets hold."""
    if not run.is_word(0):
        raise run.refuse("a type is missing")
    index = 0
    while index < len(run):
        text = run.peek(index)
        if text in ("(", "["):
            index = run.find_closer(index)
        elif not (run.is_word(index) or text in ("*", "&", "&&") or _continues_type(run, index)):
            raise run[index:].refuse(f"unexpected '{text}' in a type")
        index += 1
    return _make_leaf("type", run)


def _continues_type(run: Run, index: int) -> bool:
    """Whether this is the length in `real*8`, or within the arguments of `vector<int> v`."""
    if run.language == "fortran":
        return run.peek(index - 1) == "*" and run.tokens[index].kind == "number"
    return run.language == "c++" and run.peek(len(run) - 1) in (">", ">>")


def _make_leaf(kind: str, run: Run) -> Expression:
    return Expression(kind, run.words, (), run.span, run.source)


def _classify(run: Run) -> Iterator[tuple[str, Expression]]:
    """Give each token its terminal in the grammar."""
    terminals = _TERMINALS[run.language]
    fortran = run.language == "fortran"
    read_phrase = _read_fortran_phrase if fortran else _read_c_phrase
    index, previous = 0, ""
    while index < len(run):
        token = run.tokens[index]
        after_operand = previous in ("OPERAND", "CLOSE", "CLOSE_SQUARE", "CLOSE_BRACE")
        if phrase := read_phrase(run, index, after_operand=after_operand):
            terminal, kind, stop = phrase
            leaf = _make_leaf(kind, run[index:stop])
        else:
            terminal, stop = terminals.get(token.text, "OPERAND"), index + 1
            kind = "name" if token.kind == "word" else "literal"
            leaf = Expression(kind, token.text, (), Span(token.start, token.end), run.source)
            if fortran and token.text == "::":  # As in `a(::2)`.
                terminal = "COLON"
                yield terminal, leaf
            elif fortran and token.text == "[" and not after_operand:
                terminal = "CONSTRUCTOR"
            elif terminal == "OPERAND":
                terminal = _classify_operand(run, index)
        yield terminal, leaf
        index, previous = stop, terminal


def _classify_operand(run: Run, index: int) -> str:
    """Give the terminal of a token that is no known operator, or refuse it."""
    token = run.tokens[index]
    text, problem = token.text, None
    if token.kind == "symbol":
        if run.language == "fortran" and len(text) > 2:
            return "SIGN"  # A user-defined operator, unary or binary.
        problem = f"unexpected '{text}' in an expression"
    elif run.language == "fortran":
        return "OPERAND"
    elif token.kind == "number":
        digits = text.replace("'", "").partition("_")[0] if run.language == "c++" else text
        problem = None if _C_NUMBER.fullmatch(digits) else f"'{text}' is not a number"
    elif run.language == "c++" and (text in _CXX_TYPE_WORDS or _CXX_CAST.match(text)):
        if run.peek(index + 1) not in ("(", "{") and run.peek(index - 1) != "new":
            problem = f"'{text}' is not an operand"
    elif text in _STATEMENT_WORDS or text in _TYPE_WORDS:
        problem = f"the keyword '{text}' is not an operand"
    if problem:
        raise DirectiveError(problem, token.start + 1)
    return "OPERAND"


def _read_fortran_phrase(
    run: Run, index: int, *, after_operand: bool
) -> tuple[str, str, int] | None:
    """Take an array constructor of the old form, `(/ 1, 2 /)`, as one literal."""
    if run.peek(index) == "(" and run.peek(index + 1) == "/" and not after_operand:
        closer = run.find_closer(index)
        if run.peek(closer - 1) == "/":
            return "OPERAND", "literal", closer + 1
    return None


def _read_c_phrase(run: Run, index: int, *, after_operand: bool) -> tuple[str, str, int] | None:
    """Find several tokens that make one terminal. Return it, its node's kind and its end."""
    token = run.tokens[index]
    if token.kind == "string":
        stop = index + 1
        while run.peek(stop).endswith('"') and token.text.endswith('"'):
            stop += 1
        return "OPERAND", "literal", stop
    if token.text == "typename" and run.language == "c++" and run.is_word(index + 1):
        return "OPERAND", "literal", index + 2
    if token.text == "sizeof" and run.peek(index + 1) == "...":
        return "PREFIX", "literal", index + 2
    if token.text in ("_Generic", "noexcept", "typeid") and run.peek(index + 1) == "(":
        return "OPERAND", "literal", run.find_closer(index + 1) + 1
    if token.text == "(" and not after_operand:
        return _read_parenthesised(run, index)
    if token.text == "[" and not after_operand and run.language == "c++":
        body = run.find_closer(index) + 1
        body = run.find_closer(body) + 1 if run.peek(body) == "(" else body
        if run.peek(body) == "{":  # A lambda.
            return "OPERAND", "literal", run.find_closer(body) + 1
    if token.kind == "word" and run.peek(index - 1) in ("(", ","):  # As in `offsetof(struct S, f)`.
        type_end = _skip_type(run, index)
        if type_end and run.peek(type_end) in (",", ")"):
            return "TYPE", "type", type_end
    return None


def _read_parenthesised(run: Run, opener: int) -> tuple[str, str, int] | None:
    if run.peek(opener + 1) == "{":  # A statement expression of GNU C.
        return "OPERAND", "literal", run.find_closer(opener) + 1
    closer = _skip_type(run, opener + 1)
    if not closer and run.is_word(opener + 1) and _starts_operand(run, opener + 3):
        closer = opener + 2
    if not closer or run.peek(closer) != ")":
        return None
    is_measured = run.peek(opener - 1) in _SIZE_WORDS and run.peek(closer + 1) != "{"
    return "OPERAND" if is_measured else "CAST", "type", closer + 1


def _starts_operand(run: Run, index: int) -> bool:
    """Whether what stands here can only start an operand, and never continue one."""
    if not run.peek(index):
        return False
    terminal = _TERMINALS[run.language].get(run.peek(index), "OPERAND")
    if terminal == "STEP":
        return run.is_word(index + 1)
    return terminal in ("OPERAND", "PREFIX", "OPEN_BRACE")


def _skip_type(run: Run, start: int) -> int | None:
    """Find the end of what must be a type name, if one starts here."""
    keywords = _CXX_TYPE_WORDS if run.language == "c++" else _TYPE_WORDS
    index, has_keyword, names = start, False, 0
    while run.is_word(index) and run.peek(index) not in _TERMINALS[run.language]:
        word = run.peek(index)
        if word in keywords:
            has_keyword = True
        else:
            names += 1
        index += 1
        if run.peek(index) == "(" and re.search("typeof|decltype|_Atomic", word):
            index = run.find_closer(index) + 1
    if run.peek(index) == "{" and run.peek(start) in ("struct", "union", "enum"):
        index = run.find_closer(index) + 1
    if index == start or names > 1 or (names and _is_builtin(run.peek(start))):
        return None
    specifiers_end = index
    while run.peek(index) in ("*", "&", "const", "volatile", "restrict", "__restrict"):
        index += 1
    is_pointer = "*" in run[specifiers_end:index].words
    if run.peek(index) == "(" and run.peek(index + 1) == "*" and run.peek(index + 2) == ")":
        index, is_pointer = index + 3, True
        index = run.find_closer(index) + 1 if run.peek(index) == "(" else index
    while run.peek(index) == "[":
        index = run.find_closer(index) + 1
    return index if has_keyword or is_pointer else None


def _is_builtin(word: str) -> bool:
    return word in ("void", "char", "short", "int", "long", "signed", "unsigned")


def _check_c_forms(expression: Expression, language: Language, *, takes_sections: bool) -> None:
    """Refuse what the grammar admits for the sake of Fortran, C++ or list items."""
    for node in expression.walk():
        for operand in node.operands:
            problem = None
            if operand.kind == "section" and not (node.kind == "subscript" and takes_sections):
                problem = "an array section is not allowed here"
            elif operand.kind == "braces" and node.kind == "call" and language == "c":
                problem = "unexpected '{' in an expression"
            elif operand.kind == "type" and node.kind not in ("cast", "call", "unary"):
                problem = f"the type '{operand.text}' is not an operand"
            if problem:
                raise DirectiveError(problem, operand.span.start + 1)
