package io.skim.internal.footer;

import org.jspecify.annotations.Nullable;

/**
 * Where the parts of one column chunk lie, and how its pages are stored, as the footer says.
 *
 * @param codec the number that parquet.thrift gives its compression
 * @param encodings a bit for each encoding that it lists, by that encoding's number
 * @param onlyDictionary whether every value in it comes from its dictionary
 * @param pages all its pages, the dictionary first
 * @param dictionaryLength the bytes before its first data page; 0 if the footer does not tell
 * @param bloomFilter of length 0 if the footer tells only where it starts
 */
public record ColumnChunk(
    int codec,
    int encodings,
    boolean onlyDictionary,
    long values,
    long uncompressedSize,
    ByteRange pages,
    int dictionaryLength,
    @Nullable ByteRange offsetIndex,
    @Nullable ByteRange columnIndex,
    @Nullable ByteRange bloomFilter) {}
