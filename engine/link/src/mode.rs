//! How the page is laid out, as a word in the query of its address: `?embed#v1.…`.

/// A layout other than the whole playground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Large type, for a projector.
    Present,
    /// Compact, for a frame in another page.
    Embed,
}

impl Mode {
    /// What stands for it in a query.
    pub fn word(self) -> &'static str {
        match self {
            Self::Present => "present",
            Self::Embed => "embed",
        }
    }

    /// The mode that `url` asks for.
    pub fn of(url: &str) -> Option<Self> {
        parts(url).1.find_map(Self::named_by)
    }

    fn named_by(parameter: &str) -> Option<Self> {
        [Self::Present, Self::Embed].into_iter().find(|mode| parameter.split('=').next() == Some(mode.word()))
    }
}

/// `url` with `mode` in place of its own.
pub fn with_mode(url: &str, mode: Option<Mode>) -> String {
    let (page, query, fragment) = parts(url);
    let others = query.filter(|parameter| Mode::named_by(parameter).is_none());
    let query = others.chain(mode.iter().map(|mode| mode.word())).collect::<Vec<_>>().join("&");
    format!("{page}{}{query}{fragment}", if query.is_empty() { "" } else { "?" })
}

/// HTML that shows the link `url` inside another page. `title` names the frame to a screen reader.
pub fn iframe(url: &str, title: &str) -> String {
    let url = with_mode(url, Some(Mode::Embed));
    let title = if title.is_empty() { "Backedge" } else { title };
    let [url, title] = [&url, title].map(html_escape::encode_double_quoted_attribute);
    let style = "max-width: 100%; border: 1px solid #8886; border-radius: 8px";
    format!(r#"<iframe src="{url}" title="{title}" width="700" height="450" loading="lazy" style="{style}"></iframe>"#)
}

/// What comes before the query, its parameters, and the fragment with its `#`.
fn parts(url: &str) -> (&str, impl Iterator<Item = &str>, &str) {
    let (address, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
    let (page, query) = address.split_once('?').unwrap_or((address, ""));
    (page, query.split('&').filter(|parameter| !parameter.is_empty()), fragment)
}
