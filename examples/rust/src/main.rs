//! A key exchange with BIKE at level 1. The sizes and signatures are those of fw_bike_l1.h.
use std::ffi::{c_char, c_int, c_void, CStr};

type PublicKey = [u8; 1541];
type SecretKey = [u8; 5223];
type Ciphertext = [u8; 1573];
type Secret = [u8; 32];
type Rng = *const c_void;

extern "C" {
    fn fw_bike_l1_system_rng() -> Rng;
    fn fw_bike_l1_target() -> *const c_char;
    fn fw_bike_l1_keypair(pk: &mut PublicKey, sk: &mut SecretKey, rng: Rng) -> c_int;
    fn fw_bike_l1_encaps(ct: &mut Ciphertext, ss: &mut Secret, pk: &PublicKey, rng: Rng) -> c_int;
    fn fw_bike_l1_decaps(ss: &mut Secret, ct: &Ciphertext, sk: &SecretKey) -> c_int;
}

fn main() {
    let (mut public_key, mut secret_key, mut ciphertext) = ([0; 1541], [0; 5223], [0; 1573]);
    let (mut bobs_secret, mut alices_secret) = ([0; 32], [0; 32]);
    // SAFETY: each buffer has the size that the header asks for, and the name is a static string.
    let target = unsafe {
        let rng = fw_bike_l1_system_rng();
        assert_eq!(fw_bike_l1_keypair(&mut public_key, &mut secret_key, rng), 0);
        assert_eq!(
            fw_bike_l1_encaps(&mut ciphertext, &mut bobs_secret, &public_key, rng),
            0
        );
        assert_eq!(
            fw_bike_l1_decaps(&mut alices_secret, &ciphertext, &secret_key),
            0
        );
        CStr::from_ptr(fw_bike_l1_target()).to_string_lossy()
    };
    assert_eq!(alices_secret, bobs_secret);
    println!("They share a secret of 32 bytes, made on the {target} target");
}
