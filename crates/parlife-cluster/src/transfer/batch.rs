//! Spans packed together for the journey between ranks.

use std::ops::Range;

use parlife_model::{Span, low_bits};
use serde::{Deserialize, Serialize};

/// A queue of spans, which take no more room than their bits and three numbers each.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Batch {
    /// The x and y of each span, and its length in words.
    heads: Vec<(u64, u64, usize)>,
    #[serde(with = "raw_words")]
    words: Vec<u64>,
    /// How many spans have been taken from the front, and their words.
    #[serde(skip)]
    spans_taken: usize,
    #[serde(skip)]
    words_taken: usize,
}

impl Batch {
    /// The longest span that should be pushed whole, so that one cannot overfill a batch by much.
    pub(super) const WIDEST: u64 = 64 * 512;

    /// Whether it is time to send this. A rank may hold a batch for every other, so they shrink
    /// from 128 KiB as the cluster grows.
    pub(super) fn is_full(&self, ranks: usize) -> bool {
        let most_words = ((1 << 20) / ranks).clamp(1 << 9, 1 << 14);
        3 * self.heads.len() + self.words.len() >= most_words
    }

    /// Adds the cells of `span` in `columns`, if any is alive.
    pub(super) fn push(&mut self, span: Span<'_>, columns: Range<u64>) {
        let start = self.words.len();
        self.words.extend(
            columns
                .clone()
                .step_by(64)
                .map(|x| span.word_at(x) & low_bits(columns.end - x)),
        );
        if self.words[start..].iter().all(|&word| word == 0) {
            self.words.truncate(start);
        } else {
            self.heads
                .push((columns.start, span.y, self.words.len() - start));
        }
    }

    /// The first span that has not been taken.
    pub(super) fn peek(&self) -> Option<Span<'_>> {
        let &(x, y, length) = self.heads.get(self.spans_taken)?;
        Some(Span {
            x,
            y,
            bits: &self.words[self.words_taken..][..length],
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.spans_taken == self.heads.len()
    }

    /// Takes away the span that [`Batch::peek`] gives.
    pub(super) fn pop(&mut self) {
        let (_, _, length) = self.heads[self.spans_taken];
        self.spans_taken += 1;
        self.words_taken += length;
    }
}

/// Words as one string of bytes. The usual encoding, a byte at a time, would slow dense output.
mod raw_words {
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(
        words: &[u64],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let bytes: Vec<_> = words.iter().map(|word| word.to_le_bytes()).collect();
        serializer.serialize_bytes(bytes.as_flattened())
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<u64>, D::Error> {
        let (words, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
        Ok(words.iter().copied().map(u64::from_le_bytes).collect())
    }
}
