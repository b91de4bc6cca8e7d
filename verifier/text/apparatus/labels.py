"""The set words of documents, mainly in English, German, French and Spanish."""

import regex


def _heading(names: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?i)[#*_ ]*(?:[\dIVX]{{1,4}}\.? +)?(?:{names}) ?[:.]?[*_ ]*")


_REFERENCES = (
    r"(?:list of |selected |annotated |primary |secondary |cited )?(?:references?|bibliography|sources"
    r"|literature|works|citations)(?: list| cited| consulted| used)?|further reading|(?:literatur"
    r"|quellen)(?:- und \w+|verzeichnis|angaben|liste)?|(?:primär|sekundär)literatur|(?:biblio|sito"
    r"|webo?)gra(?:ph|f)[ií][ea]|(?:r[ée]f[ée]rences|refer[eê]n[cz]\w+)(?: bibliogr\w+)?|(?:ouvrages"
    r"|obras) (?:cit|consult)\w+|fuentes(?: consultadas)?|literatuur(?:lijst)?|bronnen|参考文献"
)
_NOTES = r"(?:foot|end)?notes|anmerkungen|(?:fu(?:ß|ss)|end)noten|notes de \w+|notas(?: al pie)?"
_CONTENTS = (
    r"(?:table of )?contents|list of (?:figures|tables)|inhalt|gliederung|(?:inhalts|abbildungs"
    r"|tabellen)verzeichnis|table des matières|sommaire|[ií]ndice(?: general)?|(?:tabla de )?contenidos?"
    r"|sumário|inhoud(?:sopgave)?"
)
REFERENCES, NOTES, CONTENTS = map(_heading, (_REFERENCES, _NOTES, _CONTENTS))
SECTION = _heading(f"{_REFERENCES}|{_NOTES}|{_CONTENTS}")

ITEM = regex.compile(r"[-*+•▪◦–—] |\[\^?\d{1,3}\]:? |#{1,6} |[⁰¹²³⁴-⁹]")
SPEECH_OR_ITEM = regex.compile(r"""["“„«»'‘]|[-–—•*+] """)
# What leads a line of contents to its page number.
LEADER = regex.compile(r"(?:\.{4}|(?: \.){3}|…{2}|_{4}|\t) ?(?:\d{1,4}|[ivx]{1,5})\Z")

FIELD = regex.compile(
    r"(?i)[*_]*(?:(?:student|candidate|course|module|unit|full|due|submission|essay|assignment"
    r"|team)(?:'s)? )?(?:name|id|number|no\.?|code|title|author|student|course|module|class|unit|programme"
    r"|program|degree|subject|tutor|teacher|instructor|lecturer|professor|supervisor|advis[eo]r|department"
    r"|faculty|school|university|institution|date(?: of \w+| submitted)?|deadline|due|term|semester"
    r"|(?:academic )?year|word count|words|assignment|(?:submitted|prepared|written)(?: by| to| on| for)?"
    r"|signed|signature|e-?mail|phone|tel\.?|address|key ?words|from|to|cc|re|verfasser(?:in)?|autora?"
    r"|matrikel\w*(?:-nr)?\.?|dozent(?:in)?|betreuer(?:in)?|\w*prüfer(?:in)?|studiengang|fach\w*|kurs"
    r"|seminar|modul|topic|thema|titel|\w*datum|abgabe\w*|vorgelegt von|unterschrift|betreff"
    r"|nom(?: et prénom)?|prénom|auteure?|étudiante?|numéro [\w'’]+|cours|enseignante?|professeure?|filière"
    r"|matière|sujet|objet|année(?: \w+)?|nombre|alumn[oa]|estudiante|asignatura|materia|curso|profesora?"
    r"|docente|fecha(?: de \w+)?|matrícula|título|asunto)[*_]*(?: ?:|\t| [–—-] | ?_{3})"
)
# Any short label, where a cover sheet has begun.
LABEL = regex.compile(r"\p{Lu}[\w.'/()?-]*(?: [\w.'/()?-]+){0,3}(?: ?:|\t| [–—] )")
COVER_WORD = regex.compile(
    r"(?i)\b(?:universi\w+|college|school|faculty|department|institut\w*|academy|\w*hochschule|fakultät"
    r"|gymnasium|faculté|département|lycée|école|facultad|departamento|escuela|colegio|prof(?:ess?or)?|dr"
    r"|semest\w+|term paper|essay|thesis|dissertation|coursework|assignment|(?:haus|seminar|bachelor|master"
    r"|fach)arbeit|mémoire|ensayo|trabajo|declaration|cover sheet|title page|deckblatt|\p{L}?\d{6,})\b"
)
DATE = regex.compile(r"\b(?:\d{1,2}[./-]){2}\d{2,4}\b|\b(?:19|20)\d\d\b|(?i:\[(?:\w+ )?dat[eu]m?\])")
DECLARATION = regex.compile(
    r"(?i)\b(?:I (?:hereby )?(?:declare|certify|confirm|affirm|pledge)|my own (?:original )?work"
    r"|on my honou?r|(?:^|essay |thesis |dissertation |paper |report )submitted (?:in|to|for|as)"
    r"|partial fulfill?ment|by (?:submitting|signing)|zur erlangung|(?:erkläre|versichere) ich"
    r"|ich (?:erkläre|versichere)|je (?:soussigné|déclare|certifie)|j['’]atteste|en vue de l['’]obtention"
    r"|declaro|certifico|para (?:optar|obtener))"
)
NOTICE = regex.compile(
    r"(?i)plagia[rt]|academic (?:integrity|honesty|misconduct)|correspondence concerning"
    r"|conflicts? of interest"
)
ADDRESS = regex.compile(
    r"\b\d{4,5} \p{Lu}\p{Ll}|\b\p{Lu}{2} \d{5}\b|\b\p{Lu}{1,2}\d\w? \d\p{Lu}{2}\b|\w@\w|\+\d[\d ()-]{7}"
    r"|\d{3}[ .-]\d{3}[ .-]\d{4}|\d \p{Lu}[\w ]{1,30} (?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive)\b"
    r"|(?:stra(?:ß|ss)e|str\.|weg|platz) \d|\d,? (?:rue|avenue|boulevard) |\b(?:Calle|Avenida) "
    r"|(?i:\[[\w ,']{0,30}(?:address|name|zip)[\w ]{0,20}\])"
)
SALUTATION = regex.compile(
    r"(?:Dear|Hi|Hello|Good (?:morning|afternoon)|To [Ww]hom|Sehr geehrter?|Lieber?|Hallo|Guten Tag"
    r"|Ch[eè]re?s?|Madame|Monsieur|Bonjour|Estimad[oa]s?|Querid[oa]s?|Hola)\b[^!?]{0,70}[,:!]?"
)
CLOSING = regex.compile(
    r"(?i)(?:(?:yours )?(?:sincerely|faithfully|truly|respectfully)(?: yours)?|yours|best|cheers|warmly"
    r"|(?:with )?(?:best |kind |warm |warmest )?(?:regards|wishes)|(?:many )?thanks,|thank you,|love,"
    r"|(?:mit )?(?:freundliche|herzliche|beste|viele|liebe)n? grü(?:ß|ss)en?|hochachtungsvoll"
    r"|(?:bien )?(?:cordialement|amicalement|à vous)|atentamente"
    r"|(?:un )?(?:cordial )?saludos?(?: cordiales)?|--)[,.]?"
)
CAPTION = regex.compile(
    r"(?:(?i:fig(?:ure|ura)?|tab(?:le|elle|leau|la)?|abb(?:ildung)?|chart|diagram|exhibit|listing"
    r"|gráfico)\.? \p{Lu}?[\dIVX]+(?:\.\d+)?(?: ?[:.–—-](?!\d)| \p{Lu}|\Z)|(?:Source|Quelle|Fuente|Photo"
    r"|Foto) ?: )"
)
