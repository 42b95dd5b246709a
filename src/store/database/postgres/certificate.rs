//! libpq's checks, for the certificates that the PostgreSQL manual's recipes make and rustls
//! refuses: those of X.509 version 1, those that are authorities themselves, and those that name
//! their host only in the common name.

use std::net::IpAddr;

use rustls::CertificateError as Flaw;
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::{Decode, DecodeOwned, Encode, EncodeValue};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName,
};
use x509_cert::spki::AlgorithmIdentifierOwned;

type Algorithm = &'static dyn SignatureVerificationAlgorithm;

/// As in rustls. It ends a chain that runs in a circle.
const MOST_INTERMEDIATES: usize = 6;

#[derive(Debug, PartialEq)]
pub struct Certificate(x509_cert::Certificate);

impl Certificate {
    pub fn parse(encoded: &CertificateDer) -> Result<Self, Flaw> {
        x509_cert::Certificate::from_der(encoded).map(Self).map_err(|_| Flaw::BadEncoding)
    }

    pub fn is_authority(&self) -> bool {
        matches!(self.extension(), Ok(Some(BasicConstraints { ca: true, .. })))
    }

    pub fn public_key(&self) -> Result<SubjectPublicKeyInfoDer<'static>, Flaw> {
        let encoded = self.0.tbs_certificate.subject_public_key_info.to_der();
        encoded.map(Into::into).map_err(|_| Flaw::BadEncoding)
    }

    /// Follows the signatures from this certificate, through those of `chain`, to one of `roots`.
    pub fn check_issuers(
        &self,
        chain: &[Self],
        roots: &[Self],
        now: UnixTime,
        algorithms: &[Algorithm],
    ) -> Result<(), Flaw> {
        self.check_usable(now)?;
        if roots.contains(self) {
            return Ok(());
        }
        let mut subject = self;
        for below in 0..=MOST_INTERMEDIATES {
            let has_signed = |issuer: &&Self| issuer.has_signed(subject, algorithms);
            // A root may have been renewed with the same key, so each of them gets its chance.
            let verdicts =
                roots.iter().filter(has_signed).map(|root| root.check_issuer(below, now));
            if let Some(verdict) = verdicts.reduce(Result::or) {
                return verdict;
            }
            let is_next = |issuer: &&Self| issuer.is_authority() && has_signed(issuer);
            subject = chain.iter().find(is_next).ok_or(Flaw::UnknownIssuer)?;
            subject.check_issuer(below, now)?;
        }
        Err(Flaw::UnknownIssuer)
    }

    /// The common name counts only where no alternative name is of the host's kind.
    pub fn check_name(&self, expected: &ServerName) -> Result<(), Flaw> {
        let host = expected.to_str();
        let is_address = host.parse::<IpAddr>().is_ok();
        let (mut presented, mut has_its_kind) = (Vec::new(), false);
        for name in self.extension::<SubjectAltName>()?.iter().flat_map(|names| &names.0) {
            match name {
                GeneralName::DnsName(name) => {
                    has_its_kind |= !is_address;
                    presented.push(name.to_string());
                }
                GeneralName::IpAddress(octets) => {
                    has_its_kind |= is_address;
                    presented.extend(address(octets.as_bytes()).map(|ip| ip.to_string()));
                }
                _ => {}
            }
        }
        let mut parts = self.0.tbs_certificate.subject.0.iter().flat_map(|part| part.0.iter());
        let common = parts.find(|part| part.oid == rfc4519::CN).filter(|_| !has_its_kind);
        presented.extend(common.map(|name| String::from_utf8_lossy(name.value.value()).into()));
        if presented.iter().any(|name| matches_host(name, &host)) {
            return Ok(());
        }
        let presented = presented.iter().map(|name| format!("{name:?}")).collect();
        Err(Flaw::NotValidForNameContext { expected: expected.to_owned(), presented })
    }

    /// Checks that this certificate's key made the signature, by one of these algorithms.
    pub fn check_signed<'a>(
        &self,
        message: &[u8],
        signature: &[u8],
        mut algorithms: impl Iterator<Item = &'a Algorithm>,
    ) -> Result<(), Flaw> {
        let info = &self.0.tbs_certificate.subject_public_key_info;
        let key = info.subject_public_key.as_bytes().ok_or(Flaw::BadEncoding)?;
        let verifies = |algorithm: &Algorithm| {
            is_algorithm(&info.algorithm, &algorithm.public_key_alg_id())
                && algorithm.verify_signature(key, message, signature).is_ok()
        };
        if algorithms.any(verifies) { Ok(()) } else { Err(Flaw::BadSignature) }
    }

    fn has_signed(&self, Self(other): &Self, algorithms: &[Algorithm]) -> bool {
        let signed = &other.tbs_certificate;
        let is_stated =
            |algorithm: &&Algorithm| is_algorithm(&signed.signature, &algorithm.signature_alg_id());
        signed.issuer == self.0.tbs_certificate.subject
            && signed.to_der().ok().zip(other.signature.as_bytes()).is_some_and(|(message, by)| {
                self.check_signed(&message, by, algorithms.iter().filter(is_stated)).is_ok()
            })
    }

    /// Whether it may stand above a server's certificate and `below` intermediates.
    fn check_issuer(&self, below: usize, now: UnixTime) -> Result<(), Flaw> {
        self.check_usable(now)?;
        // Only a root gets here without constraints, and one of version 1 cannot have any.
        let may_issue = self.extension::<BasicConstraints>()?.is_none_or(|limits| {
            limits.ca && limits.path_len_constraint.is_none_or(|most| below <= most.into())
        });
        let may_sign = self.extension::<KeyUsage>()?.is_none_or(|usage| usage.key_cert_sign());
        if may_issue && may_sign { Ok(()) } else { Err(Flaw::InvalidPurpose) }
    }

    fn check_usable(&self, now: UnixTime) -> Result<(), Flaw> {
        let understood =
            [BasicConstraints::OID, KeyUsage::OID, ExtendedKeyUsage::OID, SubjectAltName::OID];
        let fields = &self.0.tbs_certificate;
        // Limits on names are not evaluated here, so they refuse even when not marked critical.
        let is_unhandled = fields.extensions.iter().flatten().any(|extension| {
            extension.extn_id == NameConstraints::OID
                || (extension.critical && !understood.contains(&extension.extn_id))
        });
        let purposes = self.extension::<ExtendedKeyUsage>()?;
        if now.as_secs() < fields.validity.not_before.to_unix_duration().as_secs() {
            Err(Flaw::NotValidYet)
        } else if now.as_secs() > fields.validity.not_after.to_unix_duration().as_secs() {
            Err(Flaw::Expired)
        } else if is_unhandled {
            Err(Flaw::UnhandledCriticalExtension)
        } else if purposes.is_some_and(|named| !named.0.contains(&rfc5280::ID_KP_SERVER_AUTH)) {
            Err(Flaw::InvalidPurpose)
        } else {
            Ok(())
        }
    }

    fn extension<T: DecodeOwned + AssociatedOid>(&self) -> Result<Option<T>, Flaw> {
        let found = self.0.tbs_certificate.get().map_err(|_| Flaw::BadEncoding)?;
        Ok(found.map(|(_critical, extension)| extension))
    }
}

/// rustls names an algorithm by the contents of its identifier, without the tag and length.
fn is_algorithm(identifier: &AlgorithmIdentifierOwned, contents: &[u8]) -> bool {
    let mut encoded = Vec::new();
    identifier.encode_value(&mut encoded).is_ok() && encoded == contents
}

fn address(octets: &[u8]) -> Option<IpAddr> {
    let short = <[u8; 4]>::try_from(octets).map(IpAddr::from);
    short.or(<[u8; 16]>::try_from(octets).map(IpAddr::from)).ok()
}

/// A leading `*.` stands for one label.
fn matches_host(name: &str, host: &str) -> bool {
    let parents = name.strip_prefix("*.").zip(host.split_once('.'));
    name.eq_ignore_ascii_case(host)
        || parents.is_some_and(|(name, (_, host))| name.eq_ignore_ascii_case(host))
}
