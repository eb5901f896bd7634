use crampon_collation::{Collation, Error};

use crate::open;

#[test]
fn spellings_are_made_canonical() {
    for (name, canonical) in [
        ("utf8_lcase_rtrim", "UTF8_LCASE_RTRIM"),
        ("unicode_rtrim_ai_ci", "UNICODE_CI_AI_RTRIM"),
        ("DE_cs_as", "de"),
        ("cs_cs", "cs"),
        ("as_ci", "as_CI"),
        ("SR_latn_srb_ci", "sr_Latn_SRB_CI"),
        ("sr-primary", "sr-u-ks-level1"),
        ("root-identical", "und-u-ks-identic"),
        ("DE-ch-u-kn-co-phonebk", "de-CH-u-co-phonebk-kn-true"),
    ] {
        assert_eq!(open(name).name(), canonical);
        assert_eq!(open(canonical).name(), canonical);
    }
}

#[test]
fn every_listed_name_opens() {
    assert_eq!(Collation::names().map(open).count(), 139);
}

#[test]
fn wrong_names_get_a_reason() {
    for (name, reason) in [
        ("UNICOD_CI", "did you mean 'UNICODE_CI'?"),
        ("en_US_CI", "did you mean 'en_USA_CI'?"),
        ("de_DEU", "did you mean 'de'?"),
        ("UTF8_LOWERCASE", "did you mean 'UTF8_LCASE'?"),
        ("UTF8_BINARY_CI", "takes only RTRIM"),
        ("en_CI_CS", "at most one"),
        ("", "did you mean"),
        ("é_\0", "did you mean"),
        ("xx-primary", "no rules for the language 'xx'"),
        ("de-primry", "did you mean 'de-primary'?"),
        ("de-CI", "did you mean 'de_CI'?"),
        ("en-u", "must be followed by options"),
        ("en-u-ks-level9", "takes one of level1"),
        ("en-u-nu-latn", "not a collation option"),
        ("en-u-ks-level1-primary", "given twice"),
        ("-", "no rules for the language ''"),
        (&"x".repeat(5000), "too long"),
    ] {
        let error = Collation::for_name(name).unwrap_err();
        assert!(matches!(&error, Error::InvalidArgument(message) if message.contains(reason)), "{name}: {error}");
    }
}

#[test]
fn what_the_data_lacks_is_refused_instead_of_sorted_as_root() {
    for name in [
        "se",
        "yi_CI",
        "haw-primary",
        "en-u-co-phonebk",
        "de-u-co-nonsense",
        "en-u-kr-grek",
        "en-u-kb",
        "en-u-kk-false",
    ] {
        let error = Collation::for_name(name).unwrap_err();
        assert!(matches!(&error, Error::Unsupported(message) if message.contains(name)), "{name}: {error}");
    }
}
