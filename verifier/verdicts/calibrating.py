"""Makes a calibration from texts whose authors are known, for training and for users' own writers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from verifier.detectors.interface import CleanText, Reading
from verifier.errors import VerifierError
from verifier.verdicts.calibration import OWN_WRITERS, Band, Calibration, HumanScores, Passages, Sources
from verifier.verdicts.passages import strongest_passage
from verifier.verdicts.screening import BAND_EDGES, opening, why_not_prose

# Of the documents whose strongest passages are measured: about 500 words.
DOCUMENT_CHARACTERS = 3000

Read = Callable[[Sequence[CleanText], bool], list[Reading]]
BySource = Mapping[str, Sequence[CleanText]]


def can_be_judged(clean: CleanText) -> bool:
    return len(clean.text) >= BAND_EDGES[0] and not why_not_prose(clean.text, clean.language.code)


def if_judged(raw: str) -> CleanText | None:
    clean = CleanText.of(raw)
    return clean if can_be_judged(clean) else None


def openings(texts: Iterable[CleanText], characters: int) -> list[CleanText]:
    """Of those that are long enough. Essays that open by quoting one prompt are one observation, not many."""
    cut = (clean.part(opening(clean.text, characters)) for clean in texts if len(clean.text) >= characters)
    return list(dict.fromkeys(cut))


def documents(texts: Iterable[CleanText]) -> Iterator[CleanText]:
    """Short texts are run together: the harder case, since each writer is a new chance of a false passage."""
    waiting = ""
    for clean in texts:
        waiting = f"{waiting} {clean.text}".lstrip()
        if len(waiting) >= DOCUMENT_CHARACTERS:
            yield clean.part(opening(waiting, DOCUMENT_CHARACTERS))
            waiting = ""


def whole_scores(texts: BySource, read: Read) -> Sources:
    return _by_source(texts, lambda flat: [reading.log_odds for reading in read(flat, False)])


def passage_scores(texts: BySource, read: Read) -> Sources:
    return _by_source(texts, lambda flat: [strongest_passage(reading.along) for reading in read(flat, True)])


def calibrate_on_writers(texts: Iterable[CleanText], read: Read, own: Calibration, model: str) -> Calibration:
    """For the commonest language. The machine side, and all other languages, stay the model's `own`."""
    prose = list(filter(can_be_judged, dict.fromkeys(texts)))
    if not prose:
        raise VerifierError(
            f"No text is prose of at least {BAND_EDGES[0]} characters; give longer texts to calibrate on."
        )
    [(language, _)] = Counter(clean.language.code for clean in prose).most_common(1)
    usable = [clean for clean in prose if clean.language.code == language]
    others = {code: each.model_copy(update={"others": []}) for code, each in own.by_language.items()}
    known = others.pop(language, None)
    machine = {band.shortest: band.machine for band in known.bands} if known else {}

    bands = []
    for edge in BAND_EDGES:
        human, related = whole_scores({OWN_WRITERS: openings(usable, edge)}, read), {}
        if edge == BAND_EDGES[-1]:
            # The last threshold serves all longer texts, so it is measured on them whole. It must still
            # spare a text of just this length, whose score is less sure.
            whole = [clean for clean in usable if len(clean.text) >= edge]
            human, related = whole_scores({OWN_WRITERS: whole}, read), human
        bands.append(Band(shortest=edge, human=human, related=related, machine=machine.get(edge, [])))
    strongest = passage_scores({OWN_WRITERS: list(documents(usable))}, read)
    # Few users have the hundreds of long documents that a passage's threshold needs.
    lent = known.passages if known and known.passages else HumanScores(human={})
    strongest |= lent.human
    passages = Passages(characters=DOCUMENT_CHARACTERS, human=strongest, related=lent.related)
    return Calibration(
        model=model,
        basis="own writers",
        language=language,
        bands=bands,
        miss_margin=(known or own).miss_margin,
        passages=passages if strongest else None,
        others=list(others.values()),
    )


def _by_source(texts: BySource, score: Callable[[Sequence[CleanText]], list[float]]) -> Sources:
    scores = iter(score([clean for members in texts.values() for clean in members]))
    return {source: [next(scores) for _ in members] for source, members in texts.items() if members}
