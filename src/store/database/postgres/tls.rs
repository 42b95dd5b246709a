//! Gives a URL's `sslmode` and `sslrootcert` the meaning that they have for `psql`.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature,
    verify_tls13_signature_with_raw_key,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Fault;
use super::certificate::Certificate;

pub struct Tls {
    pub connector: MakeRustlsConnect,
    pub mode: SslMode,
    /// Nothing is asked of the server, so a plain connection will do where TLS fails.
    pub is_optional: bool,
}

impl Tls {
    pub fn new(sslmode: Option<&str>, root: Option<&str>) -> Result<Self, Fault> {
        let sslmode =
            sslmode.unwrap_or(if root == Some("system") { "verify-full" } else { "prefer" });
        let mode = match sslmode {
            "disable" => SslMode::Disable,
            "allow" | "prefer" => SslMode::Prefer,
            "require" | "verify-ca" | "verify-full" => SslMode::Require,
            _ => {
                let modes = "sslmode is disable, allow, prefer, require, verify-ca or verify-full";
                return Err(Fault::unavailable(modes));
            }
        };

        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds anywhere"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let checks_issuer =
            sslmode.starts_with("verify") || (root.is_some() && mode != SslMode::Disable);
        let verifier = Verifier {
            roots: checks_issuer.then(|| Roots::read(root)).transpose()?,
            checks_name: sslmode == "verify-full",
            algorithms: provider.signature_verification_algorithms,
        };
        let mut client = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(Fault::unavailable)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth();
        client.alpn_protocols = vec![b"postgresql".to_vec()];
        let is_optional = mode == SslMode::Prefer && !checks_issuer;
        Ok(Self { connector: MakeRustlsConnect::new(client), mode, is_optional })
    }
}

#[derive(Debug)]
struct Roots {
    anchors: RootCertStore,
    certificates: Vec<Certificate>,
}

impl Roots {
    fn read(file: Option<&str>) -> Result<Self, Fault> {
        let unreadable = |error| Fault::Unavailable(format!("sslrootcert cannot be read: {error}"));
        let encoded = match file {
            None | Some("system") => rustls_native_certs::load_native_certs().certs,
            Some(file) => CertificateDer::pem_file_iter(file)
                .and_then(Iterator::collect)
                .map_err(unreadable)?,
        };
        let certificates = encoded.iter().flat_map(Certificate::parse).collect();
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(encoded);
        Ok(Self { anchors, certificates })
    }
}

/// Checks as much of the server's certificate as the mode asks.
///
/// rustls judges every certificate that follows the web's rules. The kinds that it refuses on
/// sight and libpq takes go to `Certificate`.
#[derive(Debug)]
struct Verifier {
    roots: Option<Roots>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let algorithms = self.algorithms.all;
        let (leaf, modern) =
            (Certificate::parse(certificate), ParsedCertificate::try_from(certificate));
        let is_named = |modern: &ParsedCertificate| {
            !self.checks_name || verify_server_name(modern, name).is_ok()
        };
        let is_own_root =
            |leaf: &Certificate| leaf.is_authority() || roots.certificates.contains(leaf);
        match modern.ok().filter(is_named) {
            Some(modern) if !leaf.as_ref().is_ok_and(is_own_root) => {
                let anchors = &roots.anchors;
                verify_server_cert_signed_by_trust_anchor(
                    &modern, anchors, chain, now, algorithms,
                )?;
            }
            _ => {
                let leaf = leaf?;
                let chain: Vec<_> = chain.iter().flat_map(Certificate::parse).collect();
                leaf.check_issuers(&chain, &roots.certificates, now, algorithms)?;
                if self.checks_name {
                    leaf.check_name(name)?;
                }
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if ParsedCertificate::try_from(certificate).is_ok() {
            return verify_tls12_signature(message, certificate, signature, &self.algorithms);
        }
        let offered = self.algorithms.mapping.iter().filter(|pair| pair.0 == signature.scheme);
        let algorithms = offered.flat_map(|pair| pair.1);
        Certificate::parse(certificate)?.check_signed(
            message,
            signature.signature(),
            algorithms,
        )?;
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if ParsedCertificate::try_from(certificate).is_ok() {
            return verify_tls13_signature(message, certificate, signature, &self.algorithms);
        }
        let key = Certificate::parse(certificate)?.public_key()?;
        verify_tls13_signature_with_raw_key(message, &key, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
