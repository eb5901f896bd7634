package io.crampon.servers;

import io.trino.server.Server;

/** Starts Trino from the {@code etc} and {@code plugin} folders, as its launcher does. */
public final class Trino {
    private Trino() {}

    public static void main(String[] arguments) throws Exception {
        new Server().start(Server.class.getPackage().getImplementationVersion());
        // The input ends when the test does, however that happens.
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }
}
