//! Writers' time zones, by the names that Java accepts, from the database that is built in.

use crampon_host::{Error, Result};
use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use super::DAY;

const YEAR_1900: i64 = -2_208_988_800;
const YEAR_2400: i64 = 13_569_465_600;
/// After 400 years the calendar repeats, and daylight saving with it.
const CYCLE: i64 = 146_097 * DAY;

/// Names that only Java has.
const JAVA_NAMES: [(&str, &str); 28] = [
    ("ACT", "Australia/Darwin"),
    ("AET", "Australia/Sydney"),
    ("AGT", "America/Argentina/Buenos_Aires"),
    ("ART", "Africa/Cairo"),
    ("AST", "America/Anchorage"),
    ("BET", "America/Sao_Paulo"),
    ("BST", "Asia/Dhaka"),
    ("CAT", "Africa/Harare"),
    ("CNT", "America/St_Johns"),
    ("CST", "America/Chicago"),
    ("CTT", "Asia/Shanghai"),
    ("EAT", "Africa/Addis_Ababa"),
    ("ECT", "Europe/Paris"),
    ("EST", "-05:00"),
    ("HST", "-10:00"),
    ("IET", "America/Indiana/Indianapolis"),
    ("IST", "Asia/Kolkata"),
    ("JST", "Asia/Tokyo"),
    ("MIT", "Pacific/Apia"),
    ("MST", "-07:00"),
    ("NET", "Asia/Yerevan"),
    ("NST", "Pacific/Auckland"),
    ("PLT", "Asia/Karachi"),
    ("PNT", "America/Phoenix"),
    ("PRT", "America/Puerto_Rico"),
    ("PST", "America/Los_Angeles"),
    ("SST", "Pacific/Guadalcanal"),
    ("VST", "Asia/Ho_Chi_Minh"),
];

pub(crate) enum Zone {
    Fixed(i64),
    Rules {
        rules: TimeZone,
        /// Java knows no history before 1900, and uses today's standard offset there.
        before_1900: Option<i64>,
    },
}

impl Zone {
    /// No name means UTC.
    pub fn named(name: &str, is_java: bool) -> Result<Self> {
        let name = JAVA_NAMES.iter().find(|(short, _)| *short == name).map_or(name, |(_, long)| long);
        if let Some(offset) = parse_offset(name) {
            return Ok(Self::Fixed(offset));
        }
        let rules = TimeZoneDatabase::bundled().get(name).ok().filter(|rules| !rules.is_unknown());
        let rules = rules.ok_or_else(|| Error::unsupported(format!("the writer's time zone {name:?} is unknown")))?;
        if rules.following(Timestamp::MIN).next().is_none() {
            return Ok(Self::Fixed(offset_at(&rules, 0)));
        }
        let standard = offset_at(&rules, YEAR_2400).min(offset_at(&rules, YEAR_2400 + 182 * DAY));
        Ok(Self::Rules { rules, before_1900: is_java.then_some(standard) })
    }

    pub fn fixed_offset(&self) -> Option<i64> {
        if let Self::Fixed(offset) = self { Some(*offset) } else { None }
    }

    /// The seconds by which the zone is ahead of UTC at an instant.
    #[inline]
    pub fn offset(&self, instant: i64) -> i64 {
        match self {
            Self::Fixed(offset) => *offset,
            Self::Rules { before_1900: Some(offset), .. } if instant < YEAR_1900 => *offset,
            Self::Rules { rules, .. } if instant > YEAR_2400 => {
                offset_at(rules, YEAR_2400 + (instant - YEAR_2400) % CYCLE)
            }
            Self::Rules { rules, .. } => offset_at(rules, instant),
        }
    }
}

fn offset_at(rules: &TimeZone, instant: i64) -> i64 {
    rules.to_offset(Timestamp::from_second(instant).unwrap_or(Timestamp::MIN)).seconds().into()
}

/// Reads the likes of `UTC`, `GMT+08:00`, `GMT-8`, `GMT+0530` and `+01:00`.
fn parse_offset(name: &str) -> Option<i64> {
    let rest = ["GMT", "UTC", "UT", "Z", ""].iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let (sign, digits) = match rest.split_at_checked(1) {
        Some(("+", digits)) => (1, digits),
        Some(("-", digits)) => (-1, digits),
        _ => return rest.is_empty().then_some(0),
    };
    let parts: Vec<_> = match digits.len() {
        3 | 4 if !digits.contains(':') => <[_; 2]>::from(digits.split_at_checked(digits.len() - 2)?).into(),
        _ => digits.splitn(3, ':').collect(),
    };
    let seconds = parts.iter().zip([(3600, 24), (60, 60), (1, 60)]).map(|(part, (unit, limit))| {
        part.parse::<u8>().ok().filter(|number| *number < limit).map(|number| i64::from(number) * unit)
    });
    Some(sign * seconds.sum::<Option<i64>>()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hours(name: &str, is_java: bool, time: &str) -> f64 {
        Zone::named(name, is_java).unwrap().offset(time.parse::<Timestamp>().unwrap().as_second()) as f64 / 3600.0
    }

    #[test]
    fn javas_names_are_known_and_others_are_refused() {
        let names = ["", "Etc/UTC", "GMT+08:00", "GMT-8", "GMT+0530", "Etc/GMT+5", "PST", "EST", "US/Eastern"];
        let found = names.map(|name| hours(name, true, "2020-07-01T00:00Z"));
        assert_eq!(found, [0.0, 0.0, 8.0, -8.0, 5.5, -5.0, -7.0, -5.0, -4.0]);
        assert!(JAVA_NAMES.iter().all(|(name, _)| Zone::named(name, true).is_ok()));
        assert!(["Mars/Olympus", "GMT+25", "GMT+", "Etc/Unknown"].iter().all(|name| Zone::named(name, true).is_err()));
    }

    #[test]
    fn daylight_saving_never_ends_and_java_has_no_history_before_1900() {
        let pacific = |is_java, time| hours("America/Los_Angeles", is_java, time);
        assert_eq!(
            ["2150-07-01T00:00Z", "9000-07-01T00:00Z", "9000-01-01T00:00Z"].map(|time| pacific(true, time)),
            [-7.0, -7.0, -8.0]
        );
        assert_eq!(pacific(true, "1850-01-01T00:00Z"), -8.0);
        assert_eq!(pacific(false, "1850-01-01T00:00Z"), -28_378.0 / 3600.0);
    }
}
