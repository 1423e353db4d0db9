//! Proxies, and nginx in front.

use std::{net::TcpStream, process::Command};

use super::*;

pub fn proxies(table: &mut Table) {
    let cluster = &table.cluster;
    let home = &table.openssl.home;
    let [http, socks] = [Protocol::HttpProxy, Protocol::Socks5].map(|protocol| Relay::start(protocol, cluster.port));
    let pair = cluster.authority.server();
    let port = free_port();
    let pem = home.write("proxy.pem", pair.certificate + &pair.key);
    let listen = format!("OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,verify=0,cert={}", pem.display());
    let mut socat = Command::new("socat");
    let https = Process::spawn(socat.args(["-lf/dev/null".into(), listen, format!("TCP:127.0.0.1:{}", http.port())]));
    wait_until("socat", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    let refusing = |status| ScriptedServer::start(move |exchange| exchange.reply(status, "", b""));
    let asking = refusing(407);
    let forbidding = refusing(403);
    let stranger = refusing(200);
    let authorities = [&cluster.authority, &asking.authority, &forbidding.authority].map(|it| &*it.pem).concat();
    let hangs_up = Relay::start(Protocol::Socks5, cluster.port);
    hangs_up.set_blocked(true);
    let with_login = |url: String| url.replace("//", "//me:p%40ss@");
    for (name, url, expected) in [
        ("HTTP", http.url("http"), BothConnect),
        ("HTTP with a login", with_login(http.url("http")), BothConnect),
        ("HTTPS", format!("https://127.0.0.1:{port}"), BothConnect),
        ("SOCKS5", socks.url("socks5"), BothConnect),
        ("SOCKS5 with a login", with_login(socks.url("socks5")), BothConnect),
        ("one that wants a login", asking.url(), BothRefuse("407 Proxy Authentication Required")),
        ("one that forbids it", forbidding.url(), BothRefuse("403 Forbidden when asked for cluster.invalid:6443")),
        ("one with a stranger's certificate", stranger.url(), BothRefuse("not signed by")),
        ("one that is down", format!("http://127.0.0.1:{}", free_port()), BothRefuse("refused")),
        ("one that hangs up", hangs_up.url("socks5"), BothRefuse("proxy 127.0.0.1")),
        ("of an unknown scheme", http.url("ftp"), BothRefuse("schemes")),
    ] {
        let entry = json!({ "server": "https://cluster.invalid:6443", "certificate-authority-data": data(&authorities), "proxy-url": url });
        table.row(&format!("a proxy: {name}"), entry, admin(), expected);
    }
    table.keep((http, socks, https, asking, forbidding, stranger, hangs_up));
}

pub fn fronts(table: &mut Table) {
    let moved = |status: u16, to: &str| format!("location ~ ^/k8s(.*) {{ return {status} {to}$1$is_args$args; }}");
    let prefixed = "rewrite ^/k8s(.*) $1 break;";
    let signs_in = format!("proxy_set_header Authorization 'Bearer {ADMIN_TOKEN}';");
    let open = Nginx::start(&table.cluster, "http2", &signs_in);
    let plain = free_port();
    let without_tls = Nginx::with(
        &table.cluster,
        &table.cluster.authority.server(),
        "",
        &format!("listen 127.0.0.1:{plain};"),
        &signs_in,
    );
    for (name, protocol, settings, expected) in [
        ("over HTTP/2, under a path", "http2", prefixed.to_owned(), BothConnect),
        ("over HTTP/1.1, under a path", "", prefixed.to_owned(), BothConnect),
        ("compressing", "", format!("gzip on; gzip_types *; gzip_proxied any; {prefixed}"), BothConnect),
        ("with a 307", "http2", moved(307, ""), BothConnect),
        ("with a 308", "", moved(308, ""), BothConnect),
        ("with a 301", "", moved(301, ""), BothConnect),
        ("with a 302 to a server that needs no login", "http2", moved(302, &open.url()), BothConnect),
        (
            "with a 307 to a server that needs one",
            "",
            moved(307, &table.cluster.api.url),
            OnlyKubectlConnects("name it there"),
        ),
        (
            "with a 307 out of TLS",
            "",
            moved(307, &format!("http://127.0.0.1:{plain}")),
            OnlyKubectlConnects("has no TLS"),
        ),
        ("with redirects without end", "", moved(307, "/k8s"), BothRefuse("more than 10 times")),
        (
            "refusing in words",
            "",
            "return 403 'Connect to the VPN\\n';".into(),
            BothRefuse("403 Forbidden: Connect to the VPN"),
        ),
        ("refusing with a page", "http2", "return 502;".into(), BothRefuse("the server answered 502 Bad Gateway")),
        (
            "with a page to sign in on",
            "",
            "return 200 '<html>Sign in</html>';".into(),
            BothRefuse("not what the Kubernetes API"),
        ),
    ] {
        let nginx = Nginx::start(&table.cluster, protocol, &settings);
        table.row(&format!("nginx {name}"), table.cluster.entry_at(&format!("{}/k8s", nginx.url())), admin(), expected);
        table.keep(nginx);
    }
    table.row("plain HTTP", json!({ "server": format!("http://127.0.0.1:{plain}") }), json!({}), BothConnect);
    let entry = json!({ "server": format!("http://127.0.0.1:{}", table.cluster.port) });
    table.row("plain HTTP to a server with TLS", entry, admin(), BothRefuse("HTTP request to an HTTPS server"));
    let entry = table.cluster.entry_at(&format!("https://127.0.0.1:{plain}"));
    table.row("TLS to a server without", entry, admin(), BothRefuse("does not use TLS"));
    table.keep((open, without_tls));
}
