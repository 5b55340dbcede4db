/**
 * The index as it is stored, and what it proves. It sees its files only through {@code IndexFiles}.
 *
 * <p>Depends on the rest of footer-metadata, and on Arrow and Jackson.
 */
package io.skim.internal.footer.index;
