"""The parts of a reference, in the common styles."""

import regex

_NAME = r"(?:(?:van|von|de|der|den|del|la|di|da)\ ){0,2} \p{Lu}[\p{L}'’-]+"
_INITIAL = r"\p{Lu}\."
_AND = r"\ (?:and|und|et|y|&)\ "
_YEAR = r"(?: (?:1[5-9]|20)\d\d[a-z]? | n\.\ ?d\. | o\.\ ?J\. | s\.\ ?[fd]\. )"
_DATE_IN_BRACKETS = rf"\( {_YEAR} (?:,\ [\w .]{{1,20}})? \)"


def _verbose(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.VERBOSE)


NUMBER = _verbose(r"(?: \[[^\]\s]{1,20}\]:? | \(?\d{1,3}[.)]? | [-•] | [⁰¹²³⁴-⁹]+ ) \ ? (?=\D)")
AUTHORS = _verbose(
    rf"""
    (?:{_NAME}\ ){{0,2}} {_NAME},\ (?:
        {_INITIAL} | \p{{Lu}}{{1,3}}[,( ]                                     # Surname, A. or Given
        | {_NAME} (?:\ \p{{Lu}}\p{{L}}*)? (?: [.,:;/] | \ [(/] | \ \d{{4}} | {_AND}\p{{Lu}} )
    )
    | (?:{_INITIAL}[ -]?){{1,3}} {_NAME} (?: [,.:] | {_AND} )                 # A. Surname,
    | (?:{_NAME}\ ){{1,2}} (?: \p{{Lu}}{{1,3}} (?:[,.:]|\ \(?\d) | et\ al )   # Surname AB,
    | \p{{Lu}}{{2}}[\p{{Lu}} -]{{0,40}},?\ {_NAME}[,.]                        # SURNAME Given,
    | (?: (?:{_NAME}|of|for|and|the|für)\ ){{0,8}} {_NAME}\.?\ {_DATE_IN_BRACKETS} [.:]?\ [\p{{Lu}}'‘]
    | {_NAME}\ \({_INITIAL}                                                   # Surname (A.)
    | [-—_]{{3}}                                                              # the same again
    """
)
# Looser: also "Given Surname, ", and a title with no author.
OPENING = _verbose(
    rf"""
    {NUMBER.pattern} | {AUTHORS.pattern}
    | {_NAME} (?:\ {_INITIAL})? \ {_NAME} (?: ,\ [\p{{Lu}}‘“] | {_AND}\p{{Lu}} ) | [“"]\p{{Lu}}
    """
)
ENDING = _verbose(r"(?: ://\S+ | \d[-–:]\d+ | \d{4}\)? ) \Z")
ANY_YEAR = _verbose(rf"(?<!\w) {_YEAR} (?!\w)")
# Where an entry has its year, and a sentence seldom does.
PLACED_YEAR = _verbose(
    rf"""
    {_DATE_IN_BRACKETS} (?: [.:,]\  | \ [\p{{Lu}}'"‘“] )
    | (?: [.,] | \b\p{{Lu}}\p{{L}}+ ) \ {_YEAR} (?: [.;:,] | \Z )
    | [(\[] {_YEAR} [)\]] (?: \.?\Z | \ \d )
    """
)
LOCATOR = _verbose(
    r"""
    \b(?: pp? | S | [Vv]ol | [Nn]o | Nr | Bd | Jg | [Ee]ds? | éd | dir | Hrsg | Hg | Aufl | págs? | núm ) \.
    | \bedn\b | n° | \bpages\ \d | \bIn: | https?:// | www\.
    | \d\ ?\(\d{1,3}\) | \d[:,]\ ?\d+[-–]\d | \d\d–\d\d\d?\.\Z                # volume, issue and pages
    | (?: [.,]\  | \( ) \p{Lu}[\p{L} ]{2,20}:\ \p{Lu}                         # City: Publisher
    | \b(?:
        doi | DOI | ISBN | arXiv | Press | \w*[Vv]erlag | Publish\w+ | Books | [ÉE]ditions | Editorial
        | Ediciones | Journal | Report | Proceedings | Retrieved | Accessed | Available\ (?:at|from)
        | [Aa]bgerufen | [Cc]onsult(?:é|ado)
    )\b
    """
)
BACK_REFERENCE = regex.compile(r"(?i)(?:ibid|idem|id|ebd|ebenda|vgl|cf|see|siehe|voir|véase|op\. cit)\b")
