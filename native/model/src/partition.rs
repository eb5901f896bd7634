//! Partition specs and their transforms.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Type;

/// How a table's rows are divided among files. Serializes as Iceberg's JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", try_from = "WrittenSpec")]
pub struct PartitionSpec {
    /// The number by which manifests refer to this spec.
    pub spec_id: i32,
    /// The members of a partition tuple.
    pub fields: Vec<PartitionField>,
}

/// One member of a partition tuple.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct PartitionField {
    /// The column that the value is derived from; the first one, if the transform takes several.
    pub source_id: i32,
    /// The identity of this member.
    pub field_id: i32,
    /// The name of this member.
    pub name: String,
    /// How the value is derived.
    pub transform: Transform,
}

/// A function from a column's value to a partition value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Transform {
    /// The value itself.
    Identity,
    /// A hash, modulo this number.
    Bucket(u32),
    /// The value cut to this width.
    Truncate(u32),
    /// Years since 1970.
    Year,
    /// Months since 1970.
    Month,
    /// Days since 1970.
    Day,
    /// Hours since 1970.
    Hour,
    /// Always null.
    Void,
    /// A transform from a later format version, which readers must tolerate.
    Unknown(String),
}

impl Transform {
    /// The type of the partition values, or `None` if the transform is not known.
    pub fn result_type(&self, source: &Type) -> Option<Type> {
        match self {
            Self::Identity | Self::Truncate(_) | Self::Void => Some(source.clone()),
            Self::Bucket(_) | Self::Year | Self::Month | Self::Hour => Some(Type::Int),
            Self::Day => Some(Type::Date),
            Self::Unknown(_) => None,
        }
    }
}

impl From<String> for Transform {
    fn from(text: String) -> Self {
        let name = text.to_ascii_lowercase();
        let width = |prefix| name.strip_prefix(prefix)?.strip_suffix(']')?.parse().ok().filter(|width| *width > 0);
        [Self::Identity, Self::Year, Self::Month, Self::Day, Self::Hour, Self::Void]
            .into_iter()
            .find(|plain| plain.to_string() == name)
            .or_else(|| width("bucket[").map(Self::Bucket))
            .or_else(|| width("truncate[").map(Self::Truncate))
            .unwrap_or(Self::Unknown(text))
    }
}

impl From<Transform> for String {
    fn from(transform: Transform) -> Self {
        transform.to_string()
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bucket(count) => return write!(formatter, "bucket[{count}]"),
            Self::Truncate(width) => return write!(formatter, "truncate[{width}]"),
            Self::Identity => "identity",
            Self::Year => "year",
            Self::Month => "month",
            Self::Day => "day",
            Self::Hour => "hour",
            Self::Void => "void",
            Self::Unknown(name) => name,
        })
    }
}

/// A spec as any format version writes it: version 1 may lack field ids, and version 3 may list several sources.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct WrittenSpec {
    #[serde(default)]
    spec_id: i32,
    fields: Vec<WrittenField>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct WrittenField {
    source_id: Option<i32>,
    #[serde(default)]
    source_ids: Vec<i32>,
    field_id: Option<i32>,
    name: String,
    transform: Transform,
}

impl TryFrom<WrittenSpec> for PartitionSpec {
    type Error = String;

    fn try_from(spec: WrittenSpec) -> Result<Self, String> {
        const FIRST_FIELD_ID: i32 = 1000;
        let fields = spec.fields.into_iter().zip(FIRST_FIELD_ID..).map(|(field, implied_id)| {
            let WrittenField { source_id, source_ids, field_id, name, transform } = field;
            let source_id = source_id.or(source_ids.first().copied());
            let source_id = source_id.ok_or_else(|| format!("the partition field {name} has no source-id"))?;
            Ok(PartitionField { source_id, field_id: field_id.unwrap_or(implied_id), name, transform })
        });
        Ok(Self { spec_id: spec.spec_id, fields: fields.collect::<Result<_, String>>()? })
    }
}
