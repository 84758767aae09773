package dev.heddle.ir;

/** How a tensor's elements are stored. More may be added. */
public enum Layout {
    ROW_MAJOR("rowMajor"),
    /** In 32 by 32 tiles over the last two axes, each made of four 16 by 16 faces. The edges are padded. */
    TILED("tiled");

    private final String word;

    Layout(String word) {
        this.word = word;
    }

    /** The name in {@code .fusion} text. */
    @Override
    public String toString() {
        return word;
    }
}
