"""Python identifiers for C++ names."""

import keyword
import re
import unicodedata
from collections.abc import Container
from itertools import accumulate, count

from hip2py.symbols import demangle

# Operator, number of operands -> the name of Python's special method, without its underscores.
OPERATORS = {
    **{
        (symbol + suffix, 2): prefix + word
        for symbol, word in zip(
            "+ - * / % & | ^ << >>".split(),
            "add sub mul truediv mod and or xor lshift rshift".split(),
            strict=True,
        )
        for suffix, prefix in (("", ""), ("=", "i"))
    },
    **{
        (s, 2): word
        for s, word in zip("== != < <= > >= []".split(), "eq ne lt le gt ge getitem".split(), strict=True)
    },
    ("-", 1): "neg",
    ("+", 1): "pos",
    ("~", 1): "invert",
}
_OTHER_OPERATORS = {
    "()": "call",
    "=": "assign",
    "!": "logical_not",
    "&&": "logical_and",
    "||": "logical_or",
    "*": "deref",
    "&": "address",
    "->": "arrow",
    "++": "increment",
    "--": "decrement",
    "<=>": "compare",
    ",": "comma",
}
_OPERATOR = re.compile(r"operator ?(\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[-+*/%&|^~!=,>]+|<=?)")
_SHORT_TYPES = {
    "unsigned long long": "u64",
    "unsigned long": "u64",
    "unsigned int": "u32",
    "unsigned short": "u16",
    "unsigned char": "u8",
    "signed char": "i8",
    "long long": "i64",
}
_LONGEST_SUFFIX = 40
# Names that the body of a class needs for itself.
CLASS_WORDS = ("at", "bits", "device", "host", "extern", "overloads")


def identifier(text: str, fallback: str = "unnamed") -> str:
    """Keeps one leading underscore at most, since Python mangles two inside a class."""
    text = unicodedata.normalize("NFKC", text)
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in text)
    name = re.sub("^__+", "_", name)
    if not name.strip("_"):
        return fallback
    name = name if name.isidentifier() else f"_{name}"
    # ruff's default rules refuse the three letters that look like digits.
    return f"{name}_" if keyword.iskeyword(name) or name in ("l", "O", "I") else name


def numbered(name: str, number: int) -> str:
    return f"{name.rstrip('_')}_{number}"


def unique(name: str, taken: Container[str]) -> str:
    return next(free for n in count(1) if (free := name if n == 1 else numbered(name, n)) not in taken)


def sort_key(name: str) -> list[str | int]:
    """Digits count as numbers, as in the order that import sorters keep."""
    return [int(part) if part.isdigit() else part for part in re.split("([0-9]+)", name.lower())]


def operator_of(name: str) -> str:
    match = _OPERATOR.match(name)
    return match[1] if match else ""


def split_template(name: str) -> tuple[str, str]:
    """`max<int>` gives `max` and `<int>`."""
    operator = _OPERATOR.match(name)
    start = name.find("<", operator.end() if operator else 0)
    return (name, "") if start < 0 else (name[:start].strip(), name[start:])


def function_word(name: str, operands: int) -> str:
    """An identifier for a function's own name, which may be an operator's."""
    if operator := operator_of(name):
        word = OPERATORS.get((operator, operands)) or _OTHER_OPERATORS.get(operator, "operator")
        return identifier(word)
    if name.startswith("operator "):
        word = suffix(name[9:].replace("[]", " array"))
        return word if word.startswith(("new", "delete")) else f"to_{word}"
    return identifier(name)


def _without_defaults(text: str) -> str:
    """Leaves out the template arguments of the standard library that nobody writes."""
    while found := re.search(
        r", (allocator|char_traits|less|default_delete|_Select1st|hash|equal_to)<", text
    ):
        depths = accumulate((letter == "<") - (letter == ">") for letter in text[found.end() :])
        length = next((n for n, depth in enumerate(depths, 1) if depth < 0), len(text))
        text = text[: found.start()] + text[found.end() + length :]
    return text


def _vector_name(match: re.Match[str]) -> str:
    return match[1].replace("unsigned ", "u").replace("signed ", "").replace(" ", "") + match[2]


def suffix(arguments: str) -> str:
    """A few words for template arguments or parameter types: `<unsigned int, 4>` gives `u32_4`."""
    arguments = re.sub(r"\((?:lambda|unnamed)[^()]*:(\d+):\d+\)", r"lambda\1", arguments)
    arguments = re.sub(r"\(anonymous namespace\)::|\w+::|\bconst\b|(?<=\d)[UL]+\b", "", arguments)
    arguments = re.sub(r"\bbasic_(\w+)<char ?>", r"\1", _without_defaults(arguments))
    arguments = re.sub(r"HIP_vector_type<([\w ]+), (\d)\w*>", _vector_name, arguments)
    for long, short in _SHORT_TYPES.items():
        arguments = arguments.replace(long, short)
    words = re.findall("[A-Za-z0-9]+", arguments.replace("*", " ptr").replace("-", " minus"))
    while len("_".join(words)) > _LONGEST_SUFFIX and len(words) > 1:
        words.pop()
    return "_".join(words)


def joined(*words: str) -> str:
    return identifier("_".join(word.rstrip("_") for word in words if word))


def declaration_parts(symbol: str) -> tuple[list[str], list[str]]:
    """The scopes and name of a symbol, without template arguments, and the texts of its parameter types."""
    text = re.sub(r"\[abi:\w+\]|\(anonymous namespace\)::", "", demangle(symbol))
    operator = _OPERATOR.search(text)
    hidden = text.replace(operator[0], "operator\0") if operator else text
    outer, parameters, depth = "", [""], 0
    for letter in hidden:
        depth += (letter in "(<") - (letter in ")>")
        if depth == 0 and letter not in ")>":
            outer += letter
        elif depth == 1 and letter == "(":
            outer, parameters = outer + "\1", [""]
        elif outer.endswith("\1") and depth:
            if depth == 1 and letter == ",":
                parameters.append("")
            else:
                parameters[-1] += letter
    qualified = outer.rpartition("\1")[0].replace("\1", "").strip() if "\1" in outer else outer
    qualified = re.sub(r"^(?:(?!operator ).)*[ &*](?=[\w~])", "", qualified)  # a template's result type
    scopes = qualified.replace("operator\0", operator[0] if operator else "").split("::")
    return scopes, [parameter.strip() for parameter in parameters if parameter.strip()]
