//! Decompresses single chunks.

use crampon_host::{Error, Result};

use crate::Dialect;

pub(crate) enum Codec {
    Deflate(libdeflater::Decompressor),
    Gzip(libdeflater::Decompressor),
    Snappy,
    Lzo,
    Lz4,
    Zstd(zstd::bulk::Decompressor<'static>),
}

impl Codec {
    /// `None` for a file that is not compressed.
    pub fn new(dialect: Dialect, number: u64) -> Result<Option<Self>> {
        Ok(Some(match (number, dialect) {
            (0, _) => return Ok(None),
            (1, _) => Self::Deflate(libdeflater::Decompressor::new()),
            (2, _) => Self::Snappy,
            (3, _) => Self::Lzo,
            (4, Dialect::Orc) | (5, Dialect::Dwrf) => Self::Lz4,
            (5, Dialect::Orc) | (4, Dialect::Dwrf) => {
                Self::Zstd(zstd::bulk::Decompressor::new().map_err(|cause| Error::internal(cause.to_string()))?)
            }
            (6, Dialect::Dwrf) => Self::Gzip(libdeflater::Decompressor::new()),
            (6, Dialect::Orc) => return Err(Error::unsupported("ORC files compressed with Brotli cannot be read")),
            _ => return Err(Error::unsupported(format!("compression kind {number} is unknown"))),
        }))
    }

    /// The room to try first. A file may have thousands of small streams, which should not each get a whole block.
    pub fn likely_size(&self, chunk: &[u8]) -> usize {
        let stated = match self {
            Self::Snappy => snap::raw::decompress_len(chunk).ok(),
            Self::Zstd(_) => {
                zstd::zstd_safe::get_frame_content_size(chunk).ok().flatten().and_then(|size| size.try_into().ok())
            }
            _ => None,
        };
        stated.unwrap_or(chunk.len() * 32)
    }

    /// The size of the result; `None` if the chunk is damaged or `output` is too small.
    pub fn decompress(&mut self, chunk: &[u8], output: &mut [u8]) -> Option<usize> {
        match self {
            Self::Deflate(state) => state.deflate_decompress(chunk, output).ok(),
            Self::Gzip(state) => state.gzip_decompress(chunk, output).ok(),
            Self::Snappy => snap::raw::Decoder::new().decompress(chunk, output).ok(),
            Self::Lzo => lzokay::decompress::decompress(chunk, output).ok(),
            Self::Lz4 => lz4_flex::block::decompress_into(chunk, output).ok(),
            Self::Zstd(state) => state.decompress_to_buffer(chunk, output).ok(),
        }
    }
}
