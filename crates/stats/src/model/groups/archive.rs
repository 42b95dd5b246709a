//! Every group's model, in a few hundred bytes each.
//!
//! An open model takes kilobytes, nearly all of it names and options that every group repeats. So
//! each is kept as an LZ4 block of its MessagePack, with the first group's for a dictionary, which
//! leaves little but its own numbers. Those that single rows ask for are kept open.

use std::sync::Arc;

use lz4_flex::block;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::damaged;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::model::Model;
use crate::numeric::packed;

/// As base64 this fits in one value of SQLite or PostgreSQL, which take a gigabyte.
const MOST_BYTES: usize = 700_000_000;
/// An open model takes about this many times the size of its MessagePack.
const OPEN_FACTOR: usize = 4;
/// For the groups that are kept open: about 3,000 lines.
const OPEN_BYTES: usize = 16 << 20;
/// Opening a byte of MessagePack takes about as long as this many multiplications.
const COST_OF_A_BYTE: usize = 20;

#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub(super) struct Archive {
    dictionary: Bytes,
    /// For each group: the length of the rest of its frame, that of its MessagePack, and its block.
    frames: Bytes,
    #[serde(skip)]
    ends: Vec<u32>,
    #[serde(skip)]
    open: Cache<usize, (Arc<Model>, usize), BySize>,
}

#[derive(Deserialize)]
struct Written {
    dictionary: Bytes,
    frames: Bytes,
}

#[derive(Clone)]
struct BySize;

impl Weighter<usize, (Arc<Model>, usize)> for BySize {
    fn weight(&self, _: &usize, (_, bytes): &(Arc<Model>, usize)) -> u64 {
        *bytes as u64
    }
}

pub(super) struct Packer {
    dictionary: Vec<u8>,
}

impl Packer {
    pub fn like(first: &Model) -> Result<Self> {
        Ok(Self { dictionary: crate::pass::to_bytes(&Ok::<_, &Error>(first))? })
    }

    /// Appends a group's frame.
    pub fn pack(&self, fit: Result<&Model, &Error>, frames: &mut Vec<u8>) -> Result<()> {
        let mut plain = Vec::with_capacity(2 * self.dictionary.len());
        rmp_serde::encode::write_named(&mut plain, &fit).map_err(|_| Error::internal())?;
        let packed = block::compress_prepend_size_with_dict(&plain, &self.dictionary);
        frames.extend((packed.len() as u32).to_le_bytes());
        frames.extend(packed);
        Ok(())
    }

    pub fn finish(self, runs: Vec<ByteBuf>, job: &Job) -> Result<Archive> {
        let bytes = runs.iter().map(|run| run.len()).sum();
        if bytes > MOST_BYTES {
            let detail = "These groups' fits are too large to store as one model. Send the groups \
                          in several requests, or use fewer terms.";
            return Err(Error::new(Code::TooLarge, detail));
        }
        job.charge(bytes)?;
        let runs: Vec<_> = runs.into_iter().map(ByteBuf::into_vec).collect();
        Written { dictionary: Bytes(self.dictionary), frames: Bytes(runs.concat()) }.try_into()
    }
}

impl TryFrom<Written> for Archive {
    type Error = Error;

    fn try_from(Written { dictionary, frames }: Written) -> Result<Self> {
        let (mut ends, mut rest) = (Vec::new(), &frames.0[..]);
        while !rest.is_empty() {
            let next = rest.split_first_chunk();
            let next =
                next.and_then(|(&length, own)| own.get(u32::from_le_bytes(length) as usize..));
            rest = next.ok_or_else(|| damaged("its groups are cut short."))?;
            let end = u32::try_from(frames.0.len() - rest.len());
            ends.push(end.map_err(|_| damaged("its groups are too large."))?);
        }
        let each = (OPEN_FACTOR * dictionary.0.len()).max(1);
        // Twice the need, so that unequal groups or shards still leave room for all.
        let room = (2 * each).saturating_mul(ends.len()).min(OPEN_BYTES.max(2 * each));
        let open = Cache::with_weighter(room / each, room as u64, BySize);
        Ok(Self { dictionary, frames, ends, open })
    }
}

impl Archive {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn packed_bytes(&self) -> usize {
        self.frames.0.len()
    }

    pub fn open_bytes(&self) -> usize {
        self.open.capacity() as usize
    }

    pub fn group_bytes(&self) -> usize {
        OPEN_FACTOR * self.dictionary.0.len()
    }

    pub fn open(&self, group: usize, job: &Job) -> Result<Result<Arc<Model>>> {
        Ok(self.unpack(group, job)?.map(|(model, _)| model))
    }

    pub fn open_and_keep(&self, group: usize, job: &Job) -> Result<Result<Arc<Model>>> {
        if let Some((model, _)) = self.open.get(&group) {
            return Ok(Ok(model));
        }
        Ok(self.unpack(group, job)?.map(|(model, bytes)| {
            self.open.insert(group, (model.clone(), bytes));
            model
        }))
    }

    /// Also gives the memory that the model takes.
    fn unpack(&self, group: usize, job: &Job) -> Result<Result<(Arc<Model>, usize)>> {
        let unreadable = || damaged("a group cannot be read.");
        let start = group.checked_sub(1).map_or(0, |before| self.ends[before]);
        let frame = &self.frames.0[start as usize + size_of::<u32>()..self.ends[group] as usize];
        let sized = block::uncompressed_size(frame).ok().filter(|sized| sized.0 <= MOST_BYTES);
        let (length, packed) = sized.ok_or_else(unreadable)?;
        job.spend(COST_OF_A_BYTE * length)?;
        let _claim = job.reserve((1 + OPEN_FACTOR) * length)?;
        let plain = block::decompress_with_dict(packed, length, &self.dictionary.0);
        let plain = plain.map_err(|_| unreadable())?;
        let fit: Result<Model> = rmp_serde::from_slice(&plain).map_err(|_| unreadable())?;
        fit.iter().try_for_each(Model::validate)?;
        Ok(fit.map(|model| (model.into(), OPEN_FACTOR * length)))
    }
}

/// Written as base64.
#[derive(Debug)]
struct Bytes(Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&packed::base64(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Base64;

        impl Visitor<'_> for Base64 {
            type Value = Bytes;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("base64")
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Bytes, E> {
                packed::from_base64(text.as_bytes()).map(Bytes).map_err(E::custom)
            }
        }

        deserializer.deserialize_str(Base64)
    }
}
