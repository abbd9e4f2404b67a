"""The pretrained text encoder, sentence-transformers/all-MiniLM-L6-v2: a BERT of six layers."""

import re
import unicodedata
from dataclasses import replace
from functools import cache
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.resources import WEIGHTS
from .net import ArrayNet, Tensor, attend
from .weights import TEXT_FILE, load

WIDTH, HEADS, LAYERS = 384, 12, 6
MOST_PIECES = 64
_TABLE = "embeddings.word_embeddings.weight"


class TextEncoder:
    def __init__(self, net: ArrayNet) -> None:
        """Its matrices are stored as small whole numbers, with a scale for each row."""
        stored = net.weights
        self.vocabulary = bytes(stored["vocabulary"]).decode().split("\n")
        self._number = {word: number for number, word in enumerate(self.vocabulary)}
        # A prompt needs a few rows of the table of words, so that is scaled as it is read.
        scaled = {
            name: stored[name] * stored[f"{name}.scale"]
            for name in stored
            if f"{name}.scale" in stored and name != _TABLE
        }
        self._net = replace(net, weights={**stored, **scaled})

    @classmethod
    @cache
    def load(cls) -> Self:
        return cls(load(WEIGHTS / TEXT_FILE))

    def pieces(self, text: str) -> Ints:
        """By WordPiece: each word as the longest known piece, again and again."""
        letters = unicodedata.normalize("NFKD", text.lower())
        plain = (letter for letter in letters if not unicodedata.combining(letter))
        pieces = ["[CLS]"]
        for word in re.findall(r"[^\W_]+|\S", "".join(plain)):
            rest = word[:100]
            while rest != "##":
                known = (rest[:end] for end in range(len(rest), 2 * rest.startswith("##"), -1))
                pieces.append(next((piece for piece in known if piece in self._number), "[UNK]"))
                rest = "##" if pieces[-1] == "[UNK]" else f"##{rest[len(pieces[-1]) :]}"
        return np.array([self._number[piece] for piece in (*pieces, "[SEP]")])

    def embeddings(self, pieces: Ints) -> Floats:
        """(batch, pieces, WIDTH): what each piece means by itself."""
        weights = self._net.weights
        rows: Floats = weights[_TABLE][pieces] * weights[f"{_TABLE}.scale"][pieces]
        return rows

    def states(self, pieces: Ints) -> Floats:
        """(batch, pieces, WIDTH) for (batch, pieces): what each means in its sentence."""
        net, weights = self._net, self._net.weights

        def norm(name: str, x: Tensor) -> Tensor:
            gain, bias = (weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
            return net.norm(x) * gain + bias

        x = self.embeddings(pieces)
        x = x + weights["embeddings.position_embeddings.weight"][: pieces.shape[1]]
        # Scaled up, since BERT's norm has next to no epsilon and its embeddings are small.
        x = norm("embeddings", 100 * (x + weights["embeddings.token_type_embeddings.weight"][0]))
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
            query, key, value = (net.dense(part, x, WIDTH) for part in parts)
            mixed = attend(net, query, key, value, HEADS)
            mixed = net.dense(f"{layer}.attention.output.dense", mixed, WIDTH)
            x = norm(f"{layer}.attention.output", x + mixed)
            y = net.dense(f"{layer}.intermediate.dense", x, 4 * WIDTH)
            gelu = y * (1 + np.tanh(y * (0.7978846 + 0.0356774 * y * y))) / 2
            x = norm(f"{layer}.output", x + net.dense(f"{layer}.output.dense", gelu, WIDTH))
        states: Floats = x
        return states
