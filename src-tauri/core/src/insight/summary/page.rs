//! A summary while it is being written, and what the writers of all kinds share.

use serde_json::Value as Json;

use super::{Chapter, Fact, Summary};
use crate::{
    changes::WORKLOADS,
    insight::{
        Link, Target,
        health::{self, Ailment},
        lens::{Lens, Sight, all, names},
        references::{self, INGRESSES, Reference},
        usage::{self, Amounts, Samples},
    },
    object::{controller, entries, list, meta, plain, text, time},
    util::now_ms,
    watch::Tone,
};

const MAX_FACTS: usize = 50;
const LONGEST_VALUE: usize = 4000;

pub struct Page<'a> {
    pub lens: &'a mut Lens,
    pub target: &'a Target,
    pub object: &'a Json,
    pub summary: Summary,
    /// The first thing that it needs and that does not exist.
    missing: Option<String>,
    samples: &'a mut Samples,
}

impl Fact {
    pub(super) fn new(name: &str, value: impl Into<String>) -> Self {
        let mut value = value.into();
        if value.len() > LONGEST_VALUE {
            value = format!("{}…", &value[..value.floor_char_boundary(LONGEST_VALUE)]);
        }
        Self { name: name.into(), value, tone: Tone::Plain, at: None, link: None }
    }

    pub(super) fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub(super) fn to(self, target: Target) -> Self {
        Self { link: Some(target.into()), ..self }
    }
}

/// `a=b`, one a line.
pub fn pairs(map: &Json) -> String {
    lines(entries(map).map(|(key, value)| format!("{key}={}", plain(value))))
}

pub fn lines(all: impl IntoIterator<Item = String>) -> String {
    all.into_iter().collect::<Vec<_>>().join("\n")
}

/// The plain items of a list.
pub fn listed(items: &Json) -> String {
    list(items).iter().map(plain).collect::<Vec<_>>().join(", ")
}

/// Those that are not empty.
pub fn joined<const N: usize>(parts: [String; N], between: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(between)
}

/// `form` with the value for `{}`, or nothing if there is no value.
pub fn with(form: &str, value: &Json) -> String {
    Some(plain(value)).filter(|it| !it.is_empty()).map(|it| form.replace("{}", &it)).unwrap_or_default()
}

/// What is wrong with an object now.
pub fn ailment(resource: &str, object: &Json) -> Option<Ailment> {
    health::of(resource, object).filter(|it| it.holds_at(now_ms()))
}

/// Another object as a line of a list, with its state.
pub fn row(context: &str, resource: &str, object: &Json) -> Fact {
    let phase = text(&object["status"]["phase"]);
    let (tone, state) = match (ailment(resource, object), health::readiness(object)) {
        _ if !meta(object, "deletionTimestamp").is_empty() => (Tone::Done, "stopping".into()),
        (Some(ailment), _) => (ailment.tone, ailment.cause),
        (_, Some((_, 0))) => (Tone::Done, "scaled to zero".into()),
        (_, Some((ready, wanted))) => (readiness_tone(ready, wanted), format!("{ready} of {wanted} ready")),
        _ if phase == "Succeeded" || object["status"]["completionTime"].is_string() => (Tone::Done, "completed".into()),
        _ if resource == "pods" && health::of_pod(object).is_some_and(|it| it.from > now_ms()) => {
            (Tone::Warning, "starting".into())
        }
        _ if resource == "pods" => (Tone::Good, "ready".into()),
        _ => (Tone::Plain, text(&object["kind"]).into()),
    };
    Fact::new(meta(object, "name"), state).toned(tone).to(Target::new(
        context,
        resource,
        meta(object, "namespace"),
        meta(object, "name"),
    ))
}

pub fn readiness_tone(ready: u64, wanted: u64) -> Tone {
    match ready {
        _ if ready >= wanted => Tone::Good,
        0 => Tone::Bad,
        _ => Tone::Warning,
    }
}

impl<'a> Page<'a> {
    pub fn new(lens: &'a mut Lens, target: &'a Target, object: &'a Json, samples: &'a mut Samples) -> Self {
        let mut page = Self { lens, target, object, summary: Summary::default(), missing: None, samples };
        page.chapter("");
        page.when("Created", &object["metadata"]["creationTimestamp"]);
        if object["metadata"]["deletionTimestamp"].is_string() {
            page.add(
                Fact::new(
                    "Deletion",
                    joined(["under way".into(), listed(&object["metadata"]["finalizers"])], "; waits for "),
                )
                .toned(Tone::Warning),
            );
        }
        for owner in list(&object["metadata"]["ownerReferences"]) {
            page.about("Owner", owner, &target.namespace);
        }
        page
    }

    pub fn chapter(&mut self, title: &str) -> &mut Chapter {
        let chapter =
            Chapter { title: title.into(), is_folded: false, is_list: false, facts: Vec::new(), more: 0, link: None };
        self.summary.chapters.push_mut(chapter)
    }

    /// One with nothing to say is left out.
    pub fn add(&mut self, fact: Fact) {
        match self.summary.chapters.last_mut() {
            Some(chapter) if chapter.facts.len() >= MAX_FACTS => chapter.more += 1,
            Some(chapter) if chapter.is_list || !fact.value.is_empty() || fact.at.is_some() => chapter.facts.push(fact),
            _ => {}
        }
    }

    pub fn fact(&mut self, name: &str, value: impl Into<String>) {
        self.add(Fact::new(name, value));
    }

    /// Facts that are fields of the object, by their JSON pointers.
    pub fn fields(&mut self, fields: &[(&str, &str)]) {
        for (name, value) in fields.iter().filter_map(|(name, pointer)| Some((name, self.object.pointer(pointer)?))) {
            self.fact(
                name,
                match value {
                    Json::Array(_) => listed(value),
                    Json::Object(_) => pairs(value),
                    _ => plain(value),
                },
            );
        }
    }

    pub fn when(&mut self, name: &str, at: &Json) {
        self.add(Fact { at: time(at), ..Fact::new(name, "") });
    }

    /// A fact that leads to an object of a kind that has no namespaces.
    pub fn global(&mut self, name: &str, resource: &str, object: &Json) {
        self.add(Fact::new(name, text(object)).to(Target::new(&self.target.context, resource, "", text(object))));
    }

    /// A fact that leads to what a reference with a kind and a name refers to. Returns that, if its kind is known.
    pub fn about(&mut self, name: &str, reference: &Json, namespace: &str) -> Option<Target> {
        let (kinds, context) = (self.lens.kinds(&self.target.context).unwrap_or_default(), &self.target.context);
        let target = kinds.of_object(reference).map(|kind| {
            Target::new(context, &kind.resource, if kind.namespaced { namespace } else { "" }, text(&reference["name"]))
        });
        let fact = Fact::new(name, joined([plain(&reference["kind"]), plain(&reference["name"])], " "));
        self.add(Fact { link: target.clone().map(Link::from), ..fact });
        target
    }

    pub fn health(&mut self, tone: Tone, sentence: impl Into<String>) {
        self.summary.health = Some(Fact::new("", sentence).toned(tone));
    }

    /// Its neighbours of a kind.
    pub fn beside(&mut self, resource: &str) -> Sight {
        self.lens.see(all(&self.target.source(), resource))
    }

    pub fn list(&mut self, title: &str, mut rows: Vec<Fact>, link: Option<Link>) {
        rows.sort_by_key(|it| [Tone::Bad, Tone::Warning].iter().position(|tone| *tone == it.tone).unwrap_or(2));
        let chapter = self.chapter(title);
        (chapter.is_list, chapter.link) = (true, link);
        rows.into_iter().for_each(|row| self.add(row));
    }

    /// The pods that a workload or a Service selects, and whether those are all.
    pub fn pods_of(&mut self, object: &Json) -> (Vec<Json>, bool) {
        let selector = references::selector(object);
        let sight =
            selector.map(|it| self.lens.see(all(&self.target.source(), "pods").label_selector(it))).unwrap_or_default();
        (sight.objects().collect(), sight.is_whole)
    }

    /// Lists the object's pods, and returns what is wrong with the worst.
    pub fn pods(&mut self) -> Option<(Tone, String)> {
        let (pods, target) = (self.pods_of(self.object).0, self.target);
        let link =
            references::selector(self.object).map(|selector| Link { selector, ..target.beside("pods", "").into() });
        self.list("Pods", pods.iter().map(|pod| row(&target.context, "pods", pod)).collect(), link);
        let ailing = pods.iter().filter_map(|pod| Some((meta(pod, "name"), ailment("pods", pod)?)));
        ailing.min_by_key(|(_, it)| it.tone != Tone::Bad).map(|(name, it)| (it.tone, format!("{name} {}", it.cause)))
    }

    /// Says of the last fact that what it leads to does not exist, if that is so.
    pub fn must_exist(&mut self, target: &Target, is_optional: bool) {
        let is_missing = self.lens.see(names(&target.source(), &target.resource)).lacks(&target.key());
        let Some(fact) = self.summary.chapters.last_mut().and_then(|it| it.facts.last_mut()).filter(|_| is_missing)
        else {
            return;
        };
        let what = if fact.value == target.name { format!("{} {}", fact.name, fact.value) } else { fact.value.clone() };
        fact.value += if is_optional { " (missing, and optional)" } else { " (missing)" };
        (fact.link, fact.tone) = (None, if is_optional { Tone::Done } else { Tone::Bad });
        if !is_optional {
            self.missing.get_or_insert(what);
        }
    }

    /// What it refers to.
    pub fn needs(&mut self) {
        self.chapter("Uses");
        for Reference { resource, name, is_optional } in references::of(self.object).into_iter().take(MAX_FACTS) {
            let target = self.target.beside(resource, &name);
            self.add(Fact::new(references::noun(resource), name).to(target.clone()));
            self.must_exist(&target, is_optional);
        }
    }

    /// Lists the workloads, the pods that none of them owns, and the Ingresses for which `uses` holds. Returns how many.
    pub fn users(&mut self, uses: impl Fn(&Json) -> bool) -> Option<usize> {
        let kinds = WORKLOADS
            .into_iter()
            .chain(["cronjobs.batch", "pods"])
            .chain((self.target.resource == "secrets").then_some(INGRESSES));
        let is_listed = |it: &Json| {
            controller(it)
                .is_some_and(|owner| ["ReplicaSet", "StatefulSet", "DaemonSet"].contains(&text(&owner["kind"])))
        };
        let (mut rows, mut is_whole) = (Vec::new(), true);
        for resource in kinds {
            let sight = self.beside(resource);
            // A StatefulSet names no claim, so its pods stand for it.
            let users = sight
                .mentioning(&self.target.name)
                .filter(|it| uses(it) && (!is_listed(it) || self.target.resource == references::CLAIMS));
            rows.extend(users.map(|it| row(&self.target.context, resource, &it)));
            is_whole &= sight.is_whole;
        }
        let amount = rows.len();
        self.list("Used by", rows, None);
        (is_whole || amount > 0).then_some(amount)
    }

    pub fn refers_to_it(&self) -> impl Fn(&Json) -> bool + use<'a> {
        let target = self.target;
        move |object| references::of(object).iter().any(|it| it.resource == target.resource && it.name == target.name)
    }

    pub fn usage(&mut self, marks: [(&str, Amounts); 2]) {
        (self.summary.gauges, self.summary.usage_note) = usage::gauges(self.lens, self.target, marks, self.samples);
    }

    pub fn finish(mut self) -> Summary {
        let conditions: Vec<_> = health::conditions(self.object).collect();
        self.chapter("Conditions").is_folded =
            conditions.iter().all(|it| !matches!(health::tone_of(it), Tone::Bad | Tone::Warning));
        for it in conditions {
            let fact = Fact::new(
                text(&it["type"]),
                joined([joined([plain(&it["status"]), plain(&it["reason"])], " · "), plain(&it["message"])], "\n"),
            );
            self.add(Fact { at: time(&it["lastTransitionTime"]), ..fact.toned(health::tone_of(it)) });
        }
        // What a writer has found to be bad says more than the object's own status does.
        let is_told = self.summary.health.as_ref().is_some_and(|it| it.tone == Tone::Bad);
        match (self.missing.take(), ailment(&self.target.resource, self.object)) {
            (Some(missing), _) => self.health(Tone::Bad, format!("It needs the {missing}, which does not exist")),
            (_, Some(Ailment { tone, cause, detail, .. })) if !is_told => {
                self.health(tone, joined([format!("It {cause}"), detail], ": "))
            }
            _ => {}
        }
        self.summary.chapters.retain(|chapter| !chapter.facts.is_empty());
        self.summary
    }
}
