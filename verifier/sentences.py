"""Sentence boundaries."""

import sentencex


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The character range of each sentence that is not blank."""
    spans = (
        (found["start_index"], found["end_index"]) for found in sentencex.get_sentence_boundaries("en", text)
    )
    return [(start, end) for start, end in spans if text[start:end].strip()]


def split_sentences(text: str, min_words: int = 1) -> list[str]:
    sentences = (text[start:end].strip() for start, end in sentence_spans(text))
    return [sentence for sentence in sentences if len(sentence.split()) >= min_words]
