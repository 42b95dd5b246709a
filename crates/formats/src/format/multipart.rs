//! `multipart/form-data`: the table in one part and options in the others.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::mpsc::{self, Sender, TryRecvError};
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use multer::{Field, Multipart};

use super::binary::FileKind;
use super::{Incoming, Source};
use crate::error::{Code, Error, Result, quoted};
use crate::job::{Job, Reservation};
use crate::options::Options;

const FORM: FileKind = FileKind("multipart");
const TABLE_FIELD: &str = "data";
/// Several times the number of options that any route takes.
const MOST_FIELDS: usize = 256;
/// The parser searches all that it holds for the end of a part's headers, each time it is fed.
const LONGEST_HEADERS: usize = 64 * 1024;

/// A form's table. It is held until the form ends, since options that follow it say how to read it.
pub(super) struct FormFile {
    pub content_type: Option<String>,
    pub chunks: Vec<(Bytes, Reservation)>,
}

impl FormFile {
    pub(super) fn length(&self) -> u64 {
        self.chunks.iter().map(|(chunk, _)| chunk.len() as u64).sum()
    }
}

pub(super) fn read(
    input: Incoming,
    source: &Source,
    options: &mut Options,
    job: &Job,
) -> Result<FormFile> {
    let boundary = multer::parse_boundary(source.content_type.unwrap_or_default());
    let (mut feeder, mut form) = Feeder::new(input, boundary.map_err(|error| FORM.damaged(error))?);
    let mut table = None;
    while let Some(mut field) = feeder.complete(form.next_field())? {
        if field.index() == MOST_FIELDS {
            return Err(Error::new(
                Code::TooLarge,
                format!("The form has over {MOST_FIELDS} fields."),
            ));
        }
        let name = field.name().unwrap_or_default().to_owned();
        let part = feeder.part(&mut field, job)?;
        if name != TABLE_FIELD && field.file_name().is_none() {
            insert_option(&name, part, options, job)?;
        } else if table.replace(part).is_some() {
            let detail = format!("The form's field {} is a second table. Send one.", quoted(&name));
            return Err(Error::new(Code::InvalidTable, detail));
        }
    }
    // Reading on to the end lets a compressed form's checksum be verified.
    feeder.input.try_for_each(|epilogue| epilogue.map(drop))?;
    table.ok_or_else(|| {
        let detail = "The form has no table. Send it as the field data: curl -F data=@table.csv.";
        Error::new(Code::InvalidTable, detail)
    })
}

fn insert_option(name: &str, part: FormFile, options: &mut Options, job: &Job) -> Result<()> {
    job.charge(2 * part.length() as usize)?;
    let bytes = part.chunks.into_iter().flat_map(|(chunk, _)| chunk).collect();
    let text = String::from_utf8(bytes).map_err(|_| {
        Error::new(Code::MalformedBody, format!("The form's field {} is not UTF-8.", quoted(name)))
    })?;
    options.insert_text(name, &text);
    Ok(())
}

/// Drives the asynchronous parser on this thread, handing it a chunk whenever it waits.
struct Feeder<'a> {
    input: Incoming<'a>,
    sender: Option<Sender<Bytes>>,
}

impl<'a> Feeder<'a> {
    fn new(input: Incoming<'a>, boundary: String) -> (Self, Multipart<'static>) {
        let (sender, receiver) = mpsc::channel();
        let chunks = futures_util::stream::poll_fn(move |_| match receiver.try_recv() {
            Ok(chunk) => Poll::Ready(Some(Ok::<Bytes, Infallible>(chunk))),
            Err(TryRecvError::Empty) => Poll::Pending,
            Err(TryRecvError::Disconnected) => Poll::Ready(None),
        });
        (Self { input, sender: Some(sender) }, Multipart::new(chunks, boundary))
    }

    fn complete<T>(&mut self, step: impl Future<Output = multer::Result<T>>) -> Result<T> {
        let (mut step, mut fed) = (pin!(step), 0);
        loop {
            if let Poll::Ready(result) = step.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                return result.map_err(|error| FORM.damaged(error));
            }
            let Some(sender) = self.sender.as_ref().filter(|_| fed <= LONGEST_HEADERS) else {
                return Err(FORM.damaged("a part's boundary or headers do not end"));
            };
            match self.input.next().transpose()? {
                Some(chunk) => {
                    fed += chunk.len();
                    sender.send(chunk).map_err(|error| FORM.damaged(error))?;
                }
                None => self.sender = None,
            }
        }
    }

    fn part(&mut self, field: &mut Field, job: &Job) -> Result<FormFile> {
        let mut chunks = Vec::new();
        while let Some(chunk) = self.complete(field.chunk())? {
            let claim = job.reserve(chunk.len() + size_of::<(Bytes, Reservation)>())?;
            chunks.push((chunk, claim));
        }
        Ok(FormFile { content_type: field.content_type().map(ToString::to_string), chunks })
    }
}
