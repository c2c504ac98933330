"""Reads a program's own verdict from what it prints, since many say that they failed and then return 0."""

import re
from collections.abc import Sequence

from ascinterp.findings import Finding
from ascinterp.host.rewrite import HostSite

_END_BYTES = 1000  # of a long line, such as a dump of values and then a verdict, only the two ends are read


def _pattern(text: str) -> re.Pattern[bytes]:
    """A literal is printed as its source file was saved, so each Chinese character matches in GBK too."""

    def either(character: re.Match[str]) -> str:
        forms = (character[0].encode(encoding) for encoding in ("utf-8", "gb18030"))
        return "(?:{})".format("|".join("".join(f"\\x{byte:02x}" for byte in form) for form in forms))

    return re.compile(re.sub(r"[^\x00-\x7f]", either, text).encode(), re.IGNORECASE | re.VERBOSE)


_FAILED = r"fail(?:s|ed|ures?)?"
_FAULTS = rf"(?:{_FAILED}|errors?|mismatch(?:es|ed)?|wrong|incorrect|differ(?:s|ences?)?|unequal)"
_FAULTS_ZH = "(?:失败|错误|出错|不一致|不匹配|不正确|不相等|不通过|未通过)"
_THINGS = r"(?:\s (?:tests?|cases?|checks?|elements?|values?|results?|outputs?|items?|points?|comparisons?))"
_AMOUNT = r"(?:[\s_]? (?:count|cnt|num(?:ber)?|total|rate|ratio|percent(?:age)?))"
_AMOUNT_ZH = "(?:的|元素|用例|数据|个|总|次|数量|数目|数|率|比例){0,4}"
_IS = r"\s{0,8} (?:[:=]|：|\bis\b|为)? \s{0,8}"
_ZERO = r"0(?:\.0+)?%? (?![\w.]?\w)"

_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_SUSPECT = _pattern(
    r"fail|error|match|wrong|correct|differ|equal|pass|succe|\bok\b|false|same|exceed|失败|错|不|未|通过|成功|正确|❌|✗"
)
# What names a fault only to deny it, to count none, or to say that it is wanted.
_HARMLESS = _pattern(
    rf"""
      \b(?:no|zero|none|without|not\ any|never|did\ not|didn't) {_THINGS}? \s {_FAULTS} (?:\s(?:or|and)\s{_FAULTS})?
    # In "case 0 failed" the zero is a name, and in "64 passed 0 failed" a count.
    | (?: (?:^|[^\w\s\#.]) \s{{0,8}} | (?:ed|with|and|found|got|has|had|total|pass|ok|are|were)\s{{1,8}} )
      0 (?:\s?(?:/|of|out\ of)\s?\d+)? {_THINGS}? \s (?:are\s|were\s|have\s)? {_FAULTS}
    | (?<![\w.]) 0 \s (?:failures|errors|mismatches|differences)
    | {_FAULTS} (?:\(s\))? {_THINGS}? {_AMOUNT}? \s{{0,8}} (?:[:=]|：) \s{{0,8}} (?:{_ZERO}|false\b|none\b|no\s*$)
    | {_FAULTS} {_THINGS}? {_AMOUNT} {_IS} {_ZERO}
    | {_FAULTS} {_THINGS}? \s{{1,8}} {_ZERO} (?=\s*(?:$|[,;|/)]|of\b|skip|pass|total))
    | \b (?:expected|expect|expecting|should|must|will|may|would|if|on|upon) (?:\ to|\ an?)? \s {_FAILED}
    | {_FAILED} ,? \s \(? (?:as\ )? expected \)? [.!]? \s*$ | {_FAILED} ,? \s \(? as\ expected
    | pass(?:ed)? \s? (?:/|or) \s? {_FAILED} | fail-\w+
    | [\w-]{{0,40}} [/\\] {_FAULTS} (?=[/\\.]\w) | {_FAULTS} \.[a-z]{{1,4}}\b
    | (?:无|没有|未发现|未出现|未|预期) (?:发现|任何)? {_FAULTS_ZH}
    | (?:用例|第) \s? 0  # a name again
    | (?<![\d.]) 0 \s? (?:个|处|项|条|次) (?:元素|用例|测试|数据)? {_FAULTS_ZH}
    | (?:^|,|，|:|：) \s? 0 \s? {_FAULTS_ZH}
    | {_FAULTS_ZH} {_AMOUNT_ZH} {_IS} {_ZERO}
    """
)
_VERDICT = _pattern(
    rf"""
      \b {_FAILED} \b (?! \s (?:rate|ratio|threshold|limit|tolerance)) | \b unsuccessful
    | (?:\bnot|n't) \s (?:pass(?:ed)?|succeed|successful|ok) \b
    | \b (?:pass(?:ed)?|success|ok|allclose) \s? [:=] \s? (?:false|no)\b
    | \b (?:test|check|verify|compare|case|result) _? {_FAILED} [.!]* $
    | (?: {_FAILED} [\s_]? (?:count|cnt|num) | _failed ) {_IS} [1-9]
    | 失败 (?!率) | 不通过 | 未通过 | 不达标 | ❌ | ✗
    """
)
# These may precede a pass, where the program allows a few wrong values.
_COMPLAINT = _pattern(
    rf"""
      \b (?:mismatch(?:es|ed)?|incorrect|wrong|differs?|unequal) \b (?! \s (?:threshold|limit|tolerance))
    | (?:\bnot|n't) \s (?:match|equal|correct|the\ same) | \b (?:results?|outputs?) \s (?:is|are) \s different \b
    | \b (?:match(?:es)?|correct|equal|result|check|verif(?:y|ied|ication)) \s? [:=] \s? (?:false|no\s*$)
    | \b (?:error|diff(?:erence)?) \b [^;]{{0,40}} \b exceeds \s (?:the\s)? (?:threshold|tolerance)
    | \[ \s? error \s? \] | \b error \s? ! | ^ \s* error \s? (?::|：) (?! \s* [-+.\d])
    | \b (?:result|check|compare|verify|verification|precision|accuracy|test|kernel|ascend|acl) :? \s error \b
      (?! \s? (?:[:=]|is|of)? \s? [-+.\d] | \s (?:rate|ratio|threshold|limit|tolerance))
    | aclError \s? : \s? [1-9] | (?<![\w.]) [1-9]\d* \s errors? \b (?!\s?[:=])
    | (?: \b errors | _errors | _mismatches | {_FAULTS}{_AMOUNT} ) {_IS} [1-9]\d* (?![\w.%])
    | (?:错误|出错|不一致|不匹配|不正确|不相等|有误|不对(?!齐|称)) (?!率|阈值)
    """
)
_PASS = _pattern(r"(?<![\w/]) (?<!\b0\ ) (?:pass(?:ed)?|success|ok) \b (?! \s?[:=]? \s? \d) | 通过 | 成功")


class PrintedVerdict:
    """Give it all that the program writes, and then ask for the finding."""

    def __init__(self) -> None:
        self._unfinished: dict[int, bytes] = {}  # the last line so far, by stream
        self._failure = b""
        self._complaint = b""
        self._passed_since = False  # after the latest complaint

    def read(self, stream: int, data: bytes) -> None:
        *lines, rest = (self._unfinished.get(stream, b"") + data).split(b"\n")
        self._unfinished[stream] = _ends(rest)
        for line in lines:
            self._judge(line)

    def _judge(self, line: bytes) -> None:
        line = _ends(line)
        if self._failure or not _SUSPECT.search(line):
            return
        line = _COLOUR.sub(b"", line).strip()
        claims = _HARMLESS.sub(b" ; ", line)
        if _VERDICT.search(claims):
            self._failure = line
        elif _COMPLAINT.search(claims):
            self._complaint, self._passed_since = self._complaint or line, False
        elif _PASS.search(claims):
            self._passed_since = True

    def finding(self, literals: Sequence[HostSite], main: HostSite) -> Finding | None:
        for rest in self._unfinished.values():
            self._judge(rest)
        line = self._failure or self._complaint
        if not line:
            return None
        is_withdrawn = self._passed_since and not self._failure
        says = "complains, and then says that it passed" if is_withdrawn else "says that it failed"
        text = line.decode(errors="replace")
        shown = text if len(text) <= 200 else f"{text[:100]} ... {text[-100:]}"
        return Finding(
            "host-failed",
            "error",
            f"the program {says}: {shown!r}",
            (_printed_by(line, literals) or main).location,
            help="its output above shows what it checked; a case file with a golden shows where the values differ",
            exemption="passed-after-a-complaint" if is_withdrawn else "",
        )


def _ends(line: bytes) -> bytes:
    return line if len(line) <= 2 * _END_BYTES else line[:_END_BYTES] + line[-_END_BYTES:]


def _printed_by(line: bytes, literals: Sequence[HostSite]) -> HostSite | None:
    """The string literal that has the most text in common with the line."""

    def shared(literal: HostSite) -> int:
        written = literal.word[1:-1].encode(errors="surrogateescape")
        pieces = [piece.strip() for piece in re.split(rb"%[-+ #\d.*hlzjt]*.|\\.", written)]
        return sum(map(len, pieces)) if all(piece in line for piece in pieces) else 0

    best = max(literals, key=shared, default=None)
    return best if best and shared(best) > 3 else None
