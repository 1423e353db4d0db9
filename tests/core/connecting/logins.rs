//! The forms of a plugin's output, and OIDC issuers.

use super::*;
use crate::logins::V1;

pub fn plugins(table: &mut Table) {
    let credential = |status: Json| json!({ "apiVersion": V1, "kind": "ExecCredential", "status": status });
    let good = credential(admin());
    let without = |field: &str| {
        let mut answer = good.clone();
        answer.as_object_mut().unwrap().remove(field);
        answer.to_string()
    };
    let expiring = |at: Json| credential(json!({ "token": ADMIN_TOKEN, "expirationTimestamp": at })).to_string();
    let yaml = format!("apiVersion: {V1}\nkind: ExecCredential\nspec: {{}}\nstatus:\n  token: {ADMIN_TOKEN}\n");
    let pair = table.openssl.issue("me", "P-521", Some("clients"), "extendedKeyUsage=clientAuth", "");
    let identity = credential(json!({ "clientCertificateData": pair.certificate, "clientKeyData": pair.key }));
    let indented = |pem: &str| pem.trim().replace('\n', "\n    ");
    let utf16: Vec<_> = format!("\u{feff}{good}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let unreadable = BothRefuse("did not print an ExecCredential");
    let rows = [
        ("JSON", good.to_string(), BothConnect),
        ("JSON with tabs and blank lines", format!("\n{good:#}\n\n").replace("  ", "\t"), BothConnect),
        ("JSON after a byte order mark", format!("\u{feff}{good}"), BothConnect),
        ("JSON with unknown fields", good.to_string().replacen('{', r#"{"extra":[1],"#, 1), BothConnect),
        ("YAML", yaml.clone(), BothConnect),
        ("YAML with CRLF and a start", format!("---\n# Token\n{yaml}").replace('\n', "\r\n"), BothConnect),
        ("YAML with a bare time", format!("{yaml}  expirationTimestamp: 2099-01-01T00:00:00Z\n"), BothConnect),
        ("a certificate", identity.to_string(), BothConnect),
        (
            "a certificate in YAML",
            format!(
                "apiVersion: {V1}\nkind: ExecCredential\nstatus:\n  clientCertificateData: |\n    {}\n  clientKeyData: |\n    {}\n",
                indented(&pair.certificate),
                indented(&pair.key)
            ),
            BothConnect,
        ),
        ("no kind", without("kind"), BothConnect),
        ("no apiVersion", without("apiVersion"), BothRefuse("another apiVersion")),
        ("no status", without("status"), BothRefuse("neither a token nor a certificate")),
        ("another apiVersion", good.to_string().replace("/v1", "/v1beta1"), BothRefuse("another apiVersion")),
        ("another kind", good.to_string().replace("ExecCredential", "Pod"), unreadable),
        ("a time with an offset", expiring("2099-01-01T00:00:00.123456+02:00".into()), BothConnect),
        ("a time that is past", expiring("2001-01-01T00:00:00Z".into()), BothConnect),
        ("a null time", expiring(Json::Null), BothConnect),
        ("a time that is none", expiring("soon".into()), BothRefuse("RFC 3339")),
        ("a token with a line break", credential(token("admin-token\n")).to_string(), BothRefuse("control character")),
        ("a token that is refused", credential(token("wrong")).to_string(), BothRefuse("refused a fresh credential")),
        ("a greeting first", format!("Welcome!\n{good}"), unreadable),
        ("nothing", String::new(), unreadable),
    ];
    let rows = rows.map(|(name, text, expected)| (name, text.into_bytes(), expected));
    for (name, output, expected) in rows.into_iter().chain([("UTF-16", utf16, BothConnect)]) {
        let exec = json!({ "apiVersion": V1, "command": "cat", "args": [table.openssl.home.write(name, output)], "interactiveMode": "Never" });
        table.row(&format!("a plugin prints {name}"), table.cluster.entry(), json!({ "exec": exec }), expected);
    }
    for (mode, expected) in [("IfAvailable", BothConnect), ("Always", BothRefuse("needs a terminal"))] {
        let exec = json!({ "apiVersion": V1, "command": "cat", "args": [table.openssl.home.path("JSON")], "interactiveMode": mode });
        table.row(&format!("{mode}, with no terminal"), table.cluster.entry(), json!({ "exec": exec }), expected);
    }
}

pub fn oidc(table: &mut Table) {
    let issuer = ScriptedServer::start(|exchange| {
        let host = exchange.header("host").unwrap().to_owned();
        let target = exchange.target.clone();
        let (realm, rest) = target[1..].split_once('/').unwrap();
        let moved = |to: &str| format!("location: /{to}/{rest}\r\n");
        let is_known = match realm {
            "form" => exchange.body.contains("client_secret=shh"),
            _ => exchange.header("authorization").is_some(),
        };
        match (realm, rest) {
            ("moved", _) => exchange.reply(301, &moved("plain"), b""),
            ("loop", _) => exchange.reply(302, &moved("loop"), b""),
            ("missing", _) => exchange.reply(404, "", b"no such realm"),
            ("late", "token") => exchange.reply(307, &moved("plain"), b""),
            ("revoked", "token") => exchange.json(400, &json!({ "error": "invalid_grant" })),
            ("bare", "token") => exchange.json(200, &json!({ "access_token": "a" })),
            (_, "token") if !is_known => exchange.json(401, &json!({ "error": "invalid_client" })),
            (_, "token") => exchange.json(200, &json!({ "access_token": "a", "id_token": ID_TOKEN })),
            _ => exchange.json(200, &json!({ "token_endpoint": format!("https://{host}/{realm}/token") })),
        }
    });
    let user = |realm: &str, id_token: &str| {
        let config = json!({
            "idp-issuer-url": format!("{}/{realm}", issuer.url()), "idp-certificate-authority-data": data(&issuer.authority.pem),
            "client-id": "app", "client-secret": "shh", "id-token": id_token, "refresh-token": "refresh",
        });
        json!({ "auth-provider": { "name": "oidc", "config": config } })
    };
    for (realm, expected) in [
        ("plain", BothConnect),
        ("plain/", BothConnect),
        ("form", BothConnect),
        ("moved", BothConnect),
        ("late", BothConnect),
        ("loop", BothRefuse("more than 10 times")),
        ("missing", BothRefuse("no token_endpoint")),
        ("revoked", BothRefuse("log in again")),
        ("bare", BothRefuse("no id_token")),
    ] {
        table.row(&format!("the OIDC realm {realm}"), table.cluster.entry(), user(realm, ""), expected);
    }
    table.row("an ID token that is still good", table.cluster.entry(), user("revoked", ID_TOKEN), BothConnect);
    table.keep(issuer);
}
