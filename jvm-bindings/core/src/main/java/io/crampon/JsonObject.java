package io.crampon;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Writes the JSON that native code parses and checks. Values are given as JSON text. */
final class JsonObject {
    private final Map<String, Object> members = new LinkedHashMap<>();
    private final Map<String, List<String>> arrays = new LinkedHashMap<>();

    /** Sets a member to a number, a {@link JsonObject} or JSON text. */
    JsonObject set(String name, Object json) {
        members.put(name, Objects.requireNonNull(json, name));
        return this;
    }

    JsonObject setString(String name, String text) {
        return set(name, quote(Objects.requireNonNull(text, name)));
    }

    /** Appends to an array member. */
    JsonObject add(String name, Object json) {
        String element = Objects.requireNonNull(json, name).toString();
        arrays.computeIfAbsent(name, absent -> new ArrayList<>()).add(element);
        return this;
    }

    JsonObject addRelocation(String from, String to) {
        return add("relocations", new JsonObject().setString("from", from).setString("to", to));
    }

    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char character : text.toCharArray()) {
            if (character < ' ' || character == '"' || character == '\\') {
                quoted.append(String.format("\\u%04x", (int) character));
            } else {
                quoted.append(character);
            }
        }
        return quoted.append('"').toString();
    }

    @Override
    public String toString() {
        Map<String, Object> all = new LinkedHashMap<>(members);
        arrays.forEach((name, elements) -> all.put(name, "[" + String.join(",", elements) + "]"));
        return all.entrySet().stream()
                .map(member -> quote(member.getKey()) + ":" + member.getValue())
                .collect(Collectors.joining(",", "{", "}"));
    }
}
