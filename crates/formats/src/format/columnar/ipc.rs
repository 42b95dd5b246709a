//! Arrow IPC streams and files. The library decodes each message once its sizes have been counted.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::{Buffer, MutableBuffer};
use arrow_ipc::reader::{read_dictionary, read_footer_length, read_record_batch};
use arrow_ipc::{Block, Message, root_as_footer, root_as_message};
use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, SchemaRef};

use super::unreadable_type;
use crate::error::{Error, Result};
use crate::format::binary::{DecodedSize, FileKind, whole};
use crate::format::{Incoming, Source};
use crate::job::Job;
use crate::table::Table;

const ARROW: FileKind = FileKind("Arrow");
const FILE_MAGIC: &[u8] = b"ARROW1";
const CONTINUATION: [u8; 4] = [0xFF; 4];
/// The continuation marker and the length of the header that follows.
const PREFIX_BYTES: usize = 8;

type Dictionaries = Arc<HashMap<i64, ArrayRef>>;

pub(in crate::format) fn read(mut input: Incoming, source: &Source, job: &Job) -> Result<Table> {
    ARROW.guarded(|| {
        let messages = if input.peek(FILE_MAGIC.len())? == FILE_MAGIC {
            let (file, claims) = whole(input, source, job)?;
            // The table goes on sharing the file's memory.
            drop(claims);
            job.charge(file.len())?;
            let file = Buffer::from(file);
            ARROW.unless_joined(&file, FILE_MAGIC, read_file(&file, source, job))?
        } else {
            read_stream(&mut input, source, job)?
        };
        messages.into_table(source)
    })
}

fn read_stream<'a>(input: &mut Incoming, source: &Source, job: &'a Job) -> Result<Messages<'a>> {
    let mut messages: Option<Messages> = None;
    loop {
        // Without its end marker, a stream cut between two batches would pass for a whole one.
        let prefix = take(input, PREFIX_BYTES as i64, source, job)?;
        let header = match prefix.split_first_chunk() {
            Some((&CONTINUATION, [0, 0, 0, 0])) => break,
            Some((&CONTINUATION, &[a, b, c, d])) => {
                take(input, i32::from_le_bytes([a, b, c, d]).into(), source, job)?
            }
            _ => return Err(ARROW.damaged("a message does not start with its marker")),
        };
        let message = parse(&header)?;
        let body = take(input, message.bodyLength(), source, job)?;
        match &mut messages {
            None => messages = Some(Messages::new(message.header_as_schema(), source, job)?),
            Some(messages) => messages.add(header, body)?,
        }
    }
    if !input.peek(1)?.is_empty() {
        return Err(ARROW.damaged("more bytes follow the end of the stream"));
    }
    messages.ok_or_else(|| missing("schema"))
}

/// The next bytes in one aligned buffer, which arrays can then share.
fn take(input: &mut Incoming, length: i64, source: &Source, job: &Job) -> Result<Buffer> {
    let cut_short = || ARROW.damaged("it ends before its end marker");
    let length = usize::try_from(length).map_err(|_| cut_short())?;
    let end = input.offset() + length as u64;
    if source.length.is_some_and(|declared| end > declared) {
        return Err(cut_short());
    }
    source.limits.check_bytes(end)?;
    job.charge(length)?;
    let mut buffer = MutableBuffer::with_capacity(length);
    while buffer.len() < length {
        let mut chunk = input.next().ok_or_else(cut_short)??;
        buffer.extend_from_slice(&chunk.split_to(chunk.len().min(length - buffer.len())));
        input.unread(chunk);
    }
    Ok(buffer.into())
}

/// The messages, and where the last of them ends.
fn read_file<'a>(file: &Buffer, source: &Source, job: &'a Job) -> Result<(Messages<'a>, usize)> {
    let (rest, trailer) = file.split_last_chunk().ok_or_else(|| missing("footer"))?;
    let start = read_footer_length(*trailer).ok().and_then(|length| rest.len().checked_sub(length));
    let footer = root_as_footer(&rest[start.ok_or_else(|| missing("footer"))?..]);
    let footer = footer.map_err(|error| ARROW.damaged(error))?;

    let mut messages = Messages::new(footer.schema(), source, job)?;
    let batches = footer.recordBatches().ok_or_else(|| missing("list of batches"))?;
    let (mut total, mut end) = (0, 0);
    for block in footer.dictionaries().into_iter().flatten().chain(batches) {
        let (header, body) = locate(block, file).ok_or_else(|| missing("listed batch"))?;
        total += header.len() + body.len();
        if total > file.len() {
            return Err(ARROW.damaged("its batches overlap"));
        }
        if parse(&header)?.bodyLength() != block.bodyLength() {
            return Err(ARROW.damaged("a batch's length is not the one in the footer"));
        }
        end = end.max(block.offset() as usize + header.len() + body.len());
        messages.add(header, body)?;
    }
    Ok((messages, end))
}

fn locate(block: &Block, file: &Buffer) -> Option<(Buffer, Buffer)> {
    let start = usize::try_from(block.offset()).ok()?.checked_add(PREFIX_BYTES)?;
    let length = usize::try_from(block.metaDataLength()).ok()?.checked_sub(PREFIX_BYTES)?;
    let header = file.try_slice_with_length(start, length).ok()?;
    let body = file.try_slice_with_length(start + length, block.bodyLength().try_into().ok()?);
    Some((header, body.ok()?))
}

fn parse(header: &[u8]) -> Result<Message<'_>> {
    root_as_message(header).map_err(|error| ARROW.damaged(error))
}

fn missing(part: &str) -> Error {
    ARROW.damaged(format_args!("it has no {part}"))
}

/// A schema's record batches, each with the dictionaries that were current when it came.
struct Messages<'a> {
    schema: SchemaRef,
    dictionaries: Dictionaries,
    batches: Vec<(Buffer, Buffer, Dictionaries)>,
    cells: DecodedSize,
    inflated: DecodedSize,
    job: &'a Job,
}

impl<'a> Messages<'a> {
    fn new(schema: Option<arrow_ipc::Schema>, source: &Source, job: &'a Job) -> Result<Self> {
        let schema = schema.ok_or_else(|| missing("schema"))?;
        if !schema.endianness().equals_to_target_endianness() {
            return Err(ARROW.damaged("its byte order is not this machine's"));
        }
        source.limits.check_columns(schema.fields().map_or(0, |fields| fields.len()))?;
        let schema = arrow_ipc::convert::try_fb_to_schema(schema);
        Ok(Self {
            schema: Arc::new(schema.map_err(|error| ARROW.damaged(error))?),
            dictionaries: Dictionaries::default(),
            batches: Vec::new(),
            cells: DecodedSize::new(source.limits),
            inflated: DecodedSize::new(source.limits),
            job,
        })
    }

    fn add(&mut self, header: Buffer, body: Buffer) -> Result<()> {
        let message = parse(&header)?;
        let Some(dictionary) = message.header_as_dictionary_batch() else {
            let batch = message.header_as_record_batch().ok_or_else(|| missing("batch"))?;
            let rows = u64::try_from(batch.length()).map_err(|_| missing("row count"))?;
            self.cells.add_cells(rows, self.schema.fields().len())?;
            self.claim_buffers(batch, &body)?;
            self.batches.push((header, body, self.dictionaries.clone()));
            return Ok(());
        };
        self.claim_buffers(dictionary.data().ok_or_else(|| missing("dictionary"))?, &body)?;
        if dictionary.isDelta() {
            // The library copies the dictionary to extend it.
            let known = self.dictionaries.get(&dictionary.id());
            self.claim(known.map_or(0, |values| values.get_buffer_memory_size()) as u64)?;
        }
        let known = Arc::make_mut(&mut self.dictionaries);
        read_dictionary(&body, dictionary, &self.schema, known, &message.version())
            .map_err(|error| ARROW.damaged(error))
    }

    /// Claims what the library will allocate: inflated buffers, and copies of unaligned ones.
    fn claim_buffers(&self, batch: arrow_ipc::RecordBatch, body: &Buffer) -> Result<()> {
        let mut total = 0;
        for buffer in batch.buffers().into_iter().flatten() {
            let bytes =
                body.try_slice_with_length(buffer.offset() as usize, buffer.length() as usize);
            let bytes = bytes.map_err(|error| ARROW.damaged(error))?;
            total += bytes.len();
            match (batch.compression(), bytes.first_chunk()) {
                (Some(_), Some(&size)) => self.claim(i64::from_le_bytes(size).max(0) as u64)?,
                _ if !bytes.as_ptr().cast::<f64>().is_aligned() => self.job.charge(bytes.len())?,
                _ => {}
            }
        }
        if total > body.len() { Err(ARROW.damaged("its buffers overlap")) } else { Ok(()) }
    }

    fn claim(&self, bytes: u64) -> Result<()> {
        self.inflated.add(bytes)?;
        self.job.charge(bytes as usize)
    }

    fn decode(
        &self,
        index: usize,
        schema: SchemaRef,
        projection: Option<&[usize]>,
    ) -> Result<RecordBatch> {
        let (header, body, dictionaries) = &self.batches[index];
        let message = parse(header)?;
        let batch = message.header_as_record_batch().ok_or_else(|| missing("batch"))?;
        read_record_batch(body, batch, schema, dictionaries, projection, &message.version())
            .map_err(|error| ARROW.damaged(error))
    }

    fn into_table(self, source: &Source) -> Result<Table> {
        let (fields, job) = (self.schema.fields(), self.job);
        let readable: Vec<_> =
            (0..fields.len()).filter(|&index| unreadable_type(&fields[index]).is_none()).collect();
        let projection = (readable.len() < fields.len()).then_some(readable.as_slice());
        // The library would check each view for UTF-8, where a column checks each distinct text.
        let unchecked = |field: &FieldRef| match field.data_type() {
            DataType::Utf8View => Field::clone(field).with_data_type(DataType::BinaryView).into(),
            _ => field.clone(),
        };
        let schema = Arc::new(Schema::new(fields.iter().map(unchecked).collect::<Fields>()));
        let batches =
            job.map(self.batches.len(), |index| self.decode(index, schema.clone(), projection))?;
        super::from_batches(&self.schema, &batches, &DecodedSize::new(source.limits), job)
    }
}
