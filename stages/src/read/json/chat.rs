//! A Discord channel, as DiscordChatExporter writes it.

use super::value::Value;
use crate::read::draft::{self, Draft};
use crate::read::{clean, discord, listed, time};
use serde::Deserialize;
use std::collections::BTreeSet;

/// The kinds of message that Discord writes itself. The exporter gives a number for those it has no name for.
const NOTICES: &str = "RecipientAdd RecipientRemove Call ChannelNameChange ChannelIconChange ChannelPinnedMessage \
                       GuildMemberJoin ThreadCreated PollResult 1 2 3 4 5 6 7 8 9 10 11 12 14 15 16 17 18 46";

#[derive(Deserialize)]
pub struct Message<'a> {
    #[serde(borrow, default, rename = "type")]
    kind: Value<'a>,
    timestamp: Option<String>,
    content: Option<String>,
    author: Author,
    embeds: Option<Vec<Embed>>,
}

#[derive(Deserialize)]
struct Author {
    name: Option<String>,
    nickname: Option<String>,
    #[serde(rename = "isBot")]
    is_bot: Option<bool>,
}

#[derive(Deserialize)]
struct Embed {
    url: Option<String>,
    title: Option<String>,
    description: Option<String>,
    fields: Option<Vec<EmbedField>>,
}

#[derive(Deserialize)]
struct EmbedField {
    name: Option<String>,
    value: Option<String>,
}

/// Messages count from 1: Discord's own ids are too long to cite, and JavaScript would round them.
pub fn read(messages: Vec<Message<'_>>) -> Draft {
    let mut units = Vec::with_capacity(messages.len());
    let mut bots = BTreeSet::new();
    for Message { kind, timestamp, content, author, embeds } in messages {
        if kind.text().is_some_and(|kind| listed(NOTICES, &kind)) {
            continue;
        }
        let is_bot = author.is_bot == Some(true);
        let mut text = clean::speech(content.unwrap_or_default());
        // Under a person's message, or under a link, an embed previews a web page.
        let has_link = text.contains("://");
        let is_preview = |embed: &Embed| !text.is_empty() && (!is_bot || has_link && embed.url.is_some());
        let parts: Vec<_> =
            embeds.into_iter().flatten().filter(|embed| !is_preview(embed)).flat_map(Embed::parts).collect();
        parts.iter().for_each(|part| draft::append(&mut text, part));
        let nickname = author.nickname.filter(|nickname| !nickname.trim().is_empty());
        let speaker = if is_bot { author.name.or(nickname) } else { nickname.or(author.name) };
        // A webhook counts as a bot too, but posts what a person wrote.
        bots.extend(speaker.clone().filter(|_| is_bot && !parts.is_empty()).map(clean::speech));
        units.push(draft::unit(speaker.as_deref(), &text, timestamp.as_deref().and_then(time::instant), None));
    }
    time::count_from_first(&mut units);
    Draft { bots, ..Draft::new(discord::FORMAT, units) }
}

impl Embed {
    fn parts(self) -> impl Iterator<Item = String> {
        let fields = self.fields.into_iter().flatten().map(|field| {
            let [name, value] = [field.name, field.value].map(|part| clean::speech(part.unwrap_or_default()));
            if name.is_empty() { value } else { format!("{name}: {value}") }
        });
        self.title.into_iter().chain(self.description).chain(fields)
    }
}
