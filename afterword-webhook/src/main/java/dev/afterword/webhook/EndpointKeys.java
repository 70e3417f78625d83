package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.AfterwordException;
import dev.afterword.support.Limits;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts what is secret about an endpoint with AES-GCM. The first key encrypts, and any of them may decrypt. */
final class EndpointKeys {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final String REMEDY = "; make one with: openssl rand -base64 32";
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final List<SecretKeySpec> keys;

    EndpointKeys(List<String> base64) {
        Limits.checkBetween("The number of keys", base64.size(), 1, 10);
        keys = base64.stream().map(EndpointKeys::parse).toList();
    }

    private static SecretKeySpec parse(String text) {
        byte[] key;
        try {
            key = Base64.getDecoder().decode(text.strip());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The key is not base64" + REMEDY);
        }
        if (key.length != KEY_BYTES) {
            throw new IllegalArgumentException("The key has " + key.length + " bytes and needs " + KEY_BYTES + REMEDY);
        }
        return new SecretKeySpec(key, "AES");
    }

    /** The result can be decrypted only for the same owner, so it cannot be copied to another endpoint's row. */
    byte[] encrypt(String owner, byte[] plain) {
        var nonce = new byte[NONCE_BYTES];
        RANDOM.nextBytes(nonce);
        byte[] encrypted =
                run(Cipher.ENCRYPT_MODE, keys.get(0), nonce, owner, plain).orElseThrow();
        return ByteBuffer.allocate(NONCE_BYTES + encrypted.length)
                .put(nonce)
                .put(encrypted)
                .array();
    }

    Optional<byte[]> decrypt(String owner, byte[] stored) {
        return keys.stream()
                .flatMap(key -> decrypt(key, owner, stored).stream())
                .findFirst();
    }

    boolean hasOlderKeys() {
        return keys.size() > 1;
    }

    /** The same under the first key, if it is now under one of the others. */
    Optional<byte[]> renew(String owner, byte[] stored) {
        return decrypt(keys.get(0), owner, stored).isPresent()
                ? Optional.empty()
                : decrypt(owner, stored).map(plain -> encrypt(owner, plain));
    }

    private static Optional<byte[]> decrypt(SecretKeySpec key, String owner, byte[] stored) {
        if (stored.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
            return Optional.empty();
        }
        return run(
                Cipher.DECRYPT_MODE,
                key,
                Arrays.copyOf(stored, NONCE_BYTES),
                owner,
                Arrays.copyOfRange(stored, NONCE_BYTES, stored.length));
    }

    private static Optional<byte[]> run(int mode, SecretKeySpec key, byte[] nonce, String owner, byte[] input) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonce));
            cipher.updateAAD(owner.getBytes(UTF_8));
            return Optional.of(cipher.doFinal(input));
        } catch (AEADBadTagException anotherKey) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new AfterwordException("This JVM cannot use AES-GCM", e);
        }
    }
}
