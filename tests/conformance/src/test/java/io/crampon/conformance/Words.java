package io.crampon.conformance;

import com.ibm.icu.text.DateFormatSymbols;
import com.ibm.icu.util.Currency;
import com.ibm.icu.util.ULocale;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Real words in any language: ICU's names for languages, countries, currencies, months and days. */
final class Words {
    private Words() {}

    static List<String> in(ULocale locale) {
        Set<String> names = new TreeSet<>();
        for (String language : ULocale.getISOLanguages()) {
            names.add(ULocale.getDisplayLanguage(language, locale));
        }
        for (String country : ULocale.getISOCountries()) {
            names.add(ULocale.getDisplayCountry("und_" + country, locale));
        }
        for (Currency currency : Currency.getAvailableCurrencies()) {
            names.add(currency.getName(locale, Currency.LONG_NAME, null));
        }
        DateFormatSymbols symbols = DateFormatSymbols.getInstance(locale);
        names.addAll(List.of(symbols.getMonths()));
        names.addAll(List.of(symbols.getWeekdays()));
        // A name that ICU lacks comes back as its code.
        names.removeIf(name -> name.matches("[a-z]{0,3}|[A-Z]{2,3}"));
        return List.copyOf(names);
    }
}
