//! Writes Avro files from JSON values. It shares no code with the reader under test, and checks nothing, so that tests
//! can write what is wrong.

use std::collections::BTreeMap;
use std::io::Write;

use serde_json::Value as Json;

const MARKER: &[u8; 16] = b"sixteen bytes...";
/// Small, so that even small tests have several blocks.
const RECORDS_PER_BLOCK: usize = 3;

/// Encodes a manifest or a manifest list.
pub(super) fn avro_file(schema: &Json, codec: &str, properties: &[(&str, String)], records: &[Json]) -> Vec<u8> {
    container(schema, codec, properties, records, RECORDS_PER_BLOCK)
}

/// Encodes a container file. Bytes are given as a string or an array of numbers, and a map as an array of pairs. A
/// float may be a string such as `NaN`.
pub fn container(
    schema: &Json,
    codec: &str,
    properties: &[(&str, String)],
    records: &[Json],
    per_block: usize,
) -> Vec<u8> {
    let mut file = b"Obj\x01".to_vec();
    let standard = [("avro.schema", schema.to_string()), ("avro.codec", codec.to_owned())];
    let header: BTreeMap<_, _> = standard.into_iter().chain(properties.iter().cloned()).collect();
    long(header.len() as i128, &mut file);
    for (key, value) in header {
        bytes(key.as_bytes(), &mut file);
        bytes(value.as_bytes(), &mut file);
    }
    long(0, &mut file);
    file.extend(MARKER);
    for block in records.chunks(per_block) {
        let mut data = Vec::new();
        block.iter().for_each(|record| encode(schema, record, &mut data));
        long(block.len() as i128, &mut file);
        bytes(&compress(codec, data), &mut file);
        file.extend(MARKER);
    }
    file
}

/// The lengths, short of the whole, at which a manifest or a manifest list can be cut and still be valid Avro.
pub fn block_boundaries(file: &[u8]) -> Vec<usize> {
    (0..file.len()).filter(|end| file[..*end].ends_with(MARKER)).collect()
}

fn compress(codec: &str, data: Vec<u8>) -> Vec<u8> {
    match codec {
        "deflate" => {
            let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(&data).unwrap();
            encoder.finish().unwrap()
        }
        "snappy" => {
            let compressed = snap::raw::Encoder::new().compress_vec(&data).unwrap();
            [compressed, crc32fast::hash(&data).to_be_bytes().into()].concat()
        }
        "zstandard" => zstd::encode_all(&data[..], 1).unwrap(),
        _ => data,
    }
}

fn encode(schema: &Json, value: &Json, output: &mut Vec<u8>) {
    if let Json::Array(variants) = schema {
        let index = variants.iter().position(|variant| (variant == "null") == value.is_null()).unwrap();
        long(index as i128, output);
        return encode(&variants[index], value, output);
    }
    let float = || value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap());
    let raw = || value.as_str().map_or_else(|| serde_json::from_value::<Vec<u8>>(value.clone()).unwrap(), Vec::from);
    match schema.get("type").unwrap_or(schema).as_str().unwrap() {
        "null" => {}
        "boolean" => output.push(value.as_bool().unwrap().into()),
        "int" | "long" | "enum" => long(value.as_number().unwrap().as_i128().unwrap(), output),
        "float" => output.extend((float() as f32).to_le_bytes()),
        "double" => output.extend(float().to_le_bytes()),
        "string" | "bytes" => bytes(&raw(), output),
        "fixed" => output.extend(raw()),
        "array" => {
            for item in value.as_array().unwrap() {
                long(1, output);
                encode(&schema["items"], item, output);
            }
            long(0, output);
        }
        "map" => {
            // A negative count is followed by the size of its run.
            for pair in value.as_array().unwrap() {
                let mut run = Vec::new();
                encode(&"string".into(), &pair[0], &mut run);
                encode(&schema["values"], &pair[1], &mut run);
                long(-1, output);
                bytes(&run, output);
            }
            long(0, output);
        }
        "record" => {
            for (position, field) in schema["fields"].as_array().unwrap().iter().enumerate() {
                let member = value.get(position).unwrap_or_else(|| &value[field["name"].as_str().unwrap()]);
                encode(&field["type"], member, output);
            }
        }
        other => panic!("no encoding for {other}"),
    }
}

/// Takes more than a long, as some real writers do.
fn long(value: i128, output: &mut Vec<u8>) {
    let mut rest = (value << 1) ^ (value >> 127);
    while rest >= 0x80 {
        output.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    output.push(rest as u8);
}

fn bytes(value: &[u8], output: &mut Vec<u8>) {
    long(value.len() as i128, output);
    output.extend(value);
}
