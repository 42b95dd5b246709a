//! Every group's model, in a few hundred bytes each.
//!
//! An open model takes kilobytes, nearly all of it names and options that every group repeats. So
//! each is kept as a Zstandard frame of its MessagePack, with the first group's for a dictionary,
//! which leaves little but its own numbers. Those that single rows ask for are kept open.

use std::cell::RefCell;
use std::sync::Arc;

use base64::Engine;
use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;
use zstd::zstd_safe::{self, CCtx, CDict, DCtx};

use super::damaged;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::model::Model;

/// The quickest level that finds short repeats. It leaves numbers as they are.
const LEVEL: i32 = -1;
/// As base64 this fits in one value of SQLite or PostgreSQL, which take a gigabyte.
const MOST_BYTES: usize = 700_000_000;
/// An open model takes about this many times the size of its MessagePack.
const OPEN_FACTOR: usize = 4;
/// For the groups that are kept open: about 3,000 lines.
const OPEN_BYTES: usize = 16 << 20;
/// Opening a byte of MessagePack takes about as long as this many multiplications.
const COST_OF_A_BYTE: usize = 20;

thread_local! {
    // A context takes longer to make than a group does to pack.
    static PACKER: RefCell<(CCtx<'static>, Vec<u8>, Vec<u8>)> = RefCell::default();
    static UNPACKER: RefCell<DCtx<'static>> = RefCell::default();
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub(super) struct Archive {
    dictionary: Bytes,
    /// One frame for each group.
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
    prepared: CDict<'static>,
}

impl Packer {
    pub fn like(first: &Model) -> Result<Self> {
        let dictionary = crate::pass::to_bytes(&Ok::<_, &Error>(first))?;
        Ok(Self { prepared: CDict::create(&dictionary, LEVEL), dictionary })
    }

    /// Appends a group's frame.
    pub fn pack(&self, fit: Result<&Model, &Error>, frames: &mut Vec<u8>) -> Result<()> {
        PACKER.with_borrow_mut(|(context, plain, frame)| {
            plain.clear();
            rmp_serde::encode::write_named(plain, &fit).map_err(|_| Error::internal())?;
            frame.clear();
            frame.reserve(zstd_safe::compress_bound(plain.len()));
            let packed = context.compress_using_cdict(frame, plain, &self.prepared);
            packed.map_err(|_| Error::internal())?;
            frames.extend_from_slice(frame);
            if plain.capacity() > OPEN_BYTES {
                (*plain, *frame) = Default::default();
            }
            Ok(())
        })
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
        let (mut ends, mut end) = (Vec::new(), 0);
        while end < frames.0.len() {
            let length = zstd_safe::find_frame_compressed_size(&frames.0[end..]);
            end += length.map_err(|_| damaged("its groups are cut short."))?;
            ends.push(u32::try_from(end).map_err(|_| damaged("its groups are too large."))?);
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
        let frame = &self.frames.0[start as usize..self.ends[group] as usize];
        let length = zstd_safe::get_frame_content_size(frame).ok().flatten();
        let length = length.filter(|&length| length <= MOST_BYTES as u64);
        let length = length.ok_or_else(unreadable)? as usize;
        job.spend(COST_OF_A_BYTE * length)?;
        let _claim = job.reserve((1 + OPEN_FACTOR) * length)?;
        let mut plain = Vec::with_capacity(length);
        UNPACKER
            .with_borrow_mut(|context| {
                context.decompress_using_dict(&mut plain, frame, &self.dictionary.0)
            })
            .map_err(|_| unreadable())?;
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
        serializer.collect_str(&Base64Display::new(&self.0, &STANDARD))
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
                STANDARD.decode(text).map(Bytes).map_err(E::custom)
            }
        }

        deserializer.deserialize_str(Base64)
    }
}
