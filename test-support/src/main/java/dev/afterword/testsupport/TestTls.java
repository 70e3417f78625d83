package dev.afterword.testsupport;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** TLS for a test's own servers. */
public final class TestTls {
    /** The file that {@link #selfSigned} leaves in its folder. */
    public static final String KEY_STORE = "keys.p12";

    public static final String PASSWORD = "not-a-secret";

    private TestTls() {}

    /** Shows and trusts a new self-signed certificate, which is valid for 127.0.0.1 but not for localhost. */
    public static SSLContext selfSigned(Path folder) throws Exception {
        var keytool = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        String options =
                "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -keystore " + KEY_STORE + " -storepass ";
        keytool.command().addAll(List.of((options + PASSWORD).split(" ")));
        assertThat(keytool.directory(folder.toFile()).start().waitFor()).isZero();

        KeyStore store = KeyStore.getInstance(folder.resolve(KEY_STORE).toFile(), PASSWORD.toCharArray());
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
