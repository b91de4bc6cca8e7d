"""How surprised the shared language model is by each token."""

from dataclasses import replace
from math import log

from verifier.authorial import STATISTICS, AuthorialReader
from verifier.verdicts.results import Token
from verifier.windows import PIECE_CHARACTERS


def token_surprise(reader: AuthorialReader, text: str) -> list[Token]:
    """The tokens of a normalised text, which join up to it. Those that share a character are one."""
    tokens: list[Token] = []
    for at in range(0, len(text), PIECE_CHARACTERS):
        piece = text[at : at + PIECE_CHARACTERS]
        windows = sorted(reader.read_tokens([piece]), key=lambda pair: pair[0].start)
        log_probs = [value for _, rows in windows for value in rows[:, STATISTICS.index("log_prob")].tolist()]
        offsets = reader.language_model.tokenizer.encode(piece, add_special_tokens=False).offsets
        start = 0
        for (_, end), log_prob in zip(offsets, log_probs, strict=True):
            bits = -log_prob / log(2)
            if end > start or not tokens:
                tokens.append(Token(piece[start:end], bits))
                start = end
            else:
                tokens[-1] = replace(tokens[-1], bits=tokens[-1].bits + bits)
    return tokens
