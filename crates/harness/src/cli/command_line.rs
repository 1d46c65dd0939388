//! The command line as a run records it, for someone who has only its page.

use std::borrow::Cow;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};
use itertools::Itertools;

use crate::run;
use crate::vocabulary::standard::KEY_FILE;

/// It lacks the options that change no result, and the folders of files, which may hold a user's name.
pub fn recorded(command: &Command, matches: &ArgMatches) -> Option<String> {
    let (name, matches) = matches.subcommand()?;
    let idle = run::Options::augment_args(Command::new(""));
    let mut words = vec![Cow::from("filterbench"), name.into()];
    let arguments = command.find_subcommand(name)?.get_arguments();
    let is_given = |id: &str| {
        matches.value_source(id) == Some(ValueSource::CommandLine)
            && idle.get_arguments().all(|each| each.get_id() != id)
    };
    for argument in arguments
        .filter(|each| is_given(each.get_id().as_str()))
        .sorted_by_key(|each| matches.index_of(each.get_id().as_str()))
    {
        let (id, flag) = (
            argument.get_id().as_str(),
            argument.get_long().map(|long| Cow::from(format!("--{long}"))),
        );
        if !argument.get_action().takes_values()
            || argument.get_num_args().is_some_and(|count| !count.takes_values())
        {
            words.extend(flag);
            continue;
        }
        for values in matches.get_raw_occurrences(id).into_iter().flatten() {
            let value = values.map(|value| value.to_string_lossy()).join(",");
            let file_name =
                |path| Path::new(path).file_name().unwrap_or_default().to_string_lossy();
            let value = if argument.is_positional() || id == KEY_FILE {
                value.split(',').map(file_name).join(",")
            } else {
                value
            };
            words.extend(flag.clone().into_iter().chain([quoted(&value).into()]));
        }
    }
    Some(words.join(" "))
}

/// The word as a shell would read it back. `shlex` alone would quote every rate and list too.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "%,.+-_".contains(letter));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default().into() }
}
