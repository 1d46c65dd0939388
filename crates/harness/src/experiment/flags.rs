//! Writes the flags of `filterbench sweep` as an experiment file, so that both take one path.

use super::Source;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Top,
    Sweep,
    Chart,
}

pub struct Flag {
    pub section: Section,
    /// The key in the file.
    pub key: &'static str,
    pub values: Vec<String>,
}

impl Source {
    /// Errors in this source point at the flags.
    pub fn from_flags(mut flags: Vec<Flag>) -> Self {
        flags.sort_by_key(|flag| flag.section);
        let (mut text, mut line, mut origins) = (String::new(), String::new(), Vec::new());
        let mut section = Section::Top;
        for flag in flags {
            if flag.section != section {
                section = flag.section;
                text += if section == Section::Sweep { "\n[[sweep]]\n" } else { "\n[[chart]]\n" };
            }
            let (text_start, line_start) = (text.len(), line.len());
            let (open, close) = if flag.values.len() == 1 { ("", "\n") } else { ("[", "]\n") };
            text += &format!("{} = {open}", flag.key);
            line += &format!("--{} ", flag.key.replace('_', "-"));
            for (i, value) in flag.values.iter().enumerate() {
                if i > 0 {
                    text += ", ";
                    line += ",";
                }
                let toml = match value.parse::<i64>() {
                    Ok(integer) if integer.to_string() == *value => value.clone(),
                    _ => toml_edit::Value::from(value).to_string(),
                };
                origins.push((
                    text.len()..text.len() + toml.len(),
                    line.len()..line.len() + value.len(),
                ));
                text += &toml;
                line += value;
            }
            text += close;
            origins.push((text_start..text.len(), line_start..line.len()));
            line += " ";
        }
        let mut source = Self::new("the command line", text.trim_end().to_owned() + "\n");
        source.flags = Some((line, origins));
        source
    }
}
