//! Text in another encoding than UTF-8, converted as it arrives.

use bytes::Bytes;
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::error::{Code, Error, Result, quoted};
use crate::format::Incoming;

/// Drops a byte order mark, and gives the encoding that it or `charset` names, unless UTF-8.
pub fn foreign_encoding(
    input: &mut Incoming,
    content_type: Option<&str>,
) -> Result<Option<&'static Encoding>> {
    if let Some((encoding, length)) = Encoding::for_bom(input.peek(3)?) {
        input.advance(length);
        return Ok(Some(encoding).filter(|&encoding| encoding != UTF_8));
    }
    let parameters = content_type.unwrap_or_default().split(';').skip(1);
    let mut pairs = parameters.filter_map(|parameter| parameter.split_once('='));
    let Some((_, label)) = pairs.find(|pair| pair.0.trim().eq_ignore_ascii_case("charset")) else {
        return Ok(None);
    };
    let label = label.trim().trim_matches('"');
    match Encoding::for_label_no_replacement(label.as_bytes()) {
        Some(encoding) => Ok(Some(encoding).filter(|&encoding| encoding != UTF_8)),
        None => Err(Error::new(
            Code::UnsupportedMediaType,
            format!("The charset {} is not known. Use one such as windows-1252.", quoted(label)),
        )),
    }
}

pub struct Transcoded<'a> {
    input: Incoming<'a>,
    /// Gone once it has been told that the body ended.
    decoder: Option<Decoder>,
}

impl<'a> Transcoded<'a> {
    pub fn new(input: Incoming<'a>, encoding: &'static Encoding) -> Self {
        Self { input, decoder: Some(encoding.new_decoder_without_bom_handling()) }
    }

    fn convert(&mut self, mut decoder: Decoder) -> Result<Bytes> {
        let chunk = self.input.next().transpose()?;
        let bytes = chunk.as_deref().unwrap_or_default();
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut text = String::with_capacity(room.unwrap_or_default());
        let (result, _) =
            decoder.decode_to_string_without_replacement(bytes, &mut text, chunk.is_none());
        if result != DecoderResult::InputEmpty {
            let name = decoder.encoding().name();
            let detail =
                format!("The body is not valid {name}. Save it as UTF-8 and send it again.");
            return Err(Error::new(Code::MalformedBody, detail));
        }
        self.decoder = chunk.map(|_| decoder);
        Ok(text.into())
    }
}

impl Iterator for Transcoded<'_> {
    type Item = Result<Bytes>;

    fn next(&mut self) -> Option<Self::Item> {
        self.decoder.take().map(|decoder| self.convert(decoder))
    }
}
