"""Decides which claims to be apparatus hold, so that prose cannot hide behind a style or a mark."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from verifier.text.apparatus.layout import Paragraph
from verifier.text.apparatus.wording import running_words
from verifier.text.skipped import Kind, Skipped

# The most words in sentences that one paragraph of a kind may hold, and one quotation of any paragraphs.
_MAX_RUNNING_WORDS: dict[Kind, int] = {
    "quotation": 250,
    "footnote": 150,
    "caption": 80,
    "cover": 120,
    "heading": 30,
}
_MAX_RUNNING_WORDS_OF_OTHERS = 60
# Of all the words in sentences, the most that may go unjudged. Past it, all of them are judged.
_MAX_EXCUSED_SHARE = 0.4


def upheld(paragraphs: Sequence[Paragraph]) -> Iterator[Skipped]:
    """Neighbours of one kind come as one range."""
    for each in paragraphs:
        if each.kind and not each.is_certain and each.running_words > _limit(each.kind):
            each.kind = None
    doubtful = []
    for (kind, is_certain), group in groupby(paragraphs, key=lambda each: (each.kind, each.is_certain)):
        run = list(group)
        if kind and not is_certain:
            # Read together, since an essay can be cut into cells or lines too short to be sentences.
            words = running_words(" ".join(each.plain for each in run))
            if kind == "quotation" and words > _limit(kind):
                _dismiss(run)
            elif words:
                doubtful.append((run, words))
    excused = sum(words for _, words in doubtful)
    if excused and excused > _MAX_EXCUSED_SHARE * (
        excused + sum(each.words for each in paragraphs if not each.kind)
    ):
        for run, _ in doubtful:
            _dismiss(run)
    for kind, group in groupby(paragraphs, key=lambda each: each.kind):
        run = list(group)
        if kind:
            yield Skipped(run[0].start, run[-1].end, kind)


def _limit(kind: Kind) -> int:
    return _MAX_RUNNING_WORDS.get(kind, _MAX_RUNNING_WORDS_OF_OTHERS)


def _dismiss(paragraphs: Sequence[Paragraph]) -> None:
    for each in paragraphs:
        each.kind = None
