//! Serialises a [`U256`], for `#[serde(with = "wide_integer")]`.
//!
//! In JSON it is a bare integer of any size, like every other count. In binary formats it is two halves.

use ethnum::U256;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

/// Writes a number.
pub fn serialize<S: Serializer>(number: &U256, serializer: S) -> Result<S::Ok, S::Error> {
    if !serializer.is_human_readable() {
        return number.into_words().serialize(serializer);
    }
    match u128::try_from(*number) {
        Ok(narrow) => serializer.serialize_u128(narrow),
        Err(_) => RawValue::from_string(number.to_string())
            .map_err(ser::Error::custom)?
            .serialize(serializer),
    }
}

/// Reads a number.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<U256, D::Error> {
    if !deserializer.is_human_readable() {
        let (high, low) = Deserialize::deserialize(deserializer)?;
        return Ok(U256::from_words(high, low));
    }
    let digits = Box::<RawValue>::deserialize(deserializer)?;
    digits.get().parse().map_err(de::Error::custom)
}

/// The same for an `Option<U256>`.
pub mod optional {
    use ethnum::U256;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(transparent)]
    struct Number(#[serde(with = "crate::wide_integer")] U256);

    /// Writes a number, or none.
    pub fn serialize<S: Serializer>(
        number: &Option<U256>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        number.map(Number).serialize(serializer)
    }

    /// Reads a number, or none.
    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<U256>, D::Error> {
        let number = Option::<Number>::deserialize(deserializer)?;
        Ok(number.map(|number| number.0))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Totals, U256};

    #[test]
    fn json_has_bare_integers_of_any_size() -> serde_json::Result<()> {
        let totals = Totals {
            births: U256::ONE << 187,
            deaths: U256::new(7),
        };
        let json =
            r#"{"births":196159429230833773869868419475239575503198607639501078528,"deaths":7}"#;
        assert_eq!(serde_json::to_string(&totals)?, json);
        assert_eq!(serde_json::from_str::<Totals>(json)?, totals);
        for bad in ["-1", "1.5", "\"7\"", "null", &"9".repeat(80)] {
            let json = format!(r#"{{"births":{bad},"deaths":0}}"#);
            assert!(serde_json::from_str::<Totals>(&json).is_err(), "{bad}");
        }
        Ok(())
    }
}
