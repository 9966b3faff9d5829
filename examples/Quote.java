import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.Map;

/** Designs for the JSON request in the first argument through JNA, and prints the answer. */
public class Quote implements AutoCloseable {
    public interface Mixwright extends Library {
        int mw_engine_new(String baseSpec, PointerByReference engine, PointerByReference error);

        int mw_design(Pointer engine, String request, PointerByReference result);

        void mw_string_free(Pointer text);

        void mw_engine_free(Pointer engine);
    }

    private static final Mixwright LIBRARY =
            Native.load("mixwright", Mixwright.class, Map.of(Library.OPTION_STRING_ENCODING, "UTF-8"));

    private final Pointer engine;

    /** A null base spec is the sample plant. One instance serves any number of threads. */
    public Quote(String baseSpec) {
        var handle = new PointerByReference();
        var error = new PointerByReference();
        if (LIBRARY.mw_engine_new(baseSpec, handle, error) != 0) {
            throw new IllegalArgumentException(take(error));
        }
        engine = handle.getValue();
    }

    /** JSON whose "status" says whether it is a recipe, a refusal or an error. */
    public String design(String request) {
        var result = new PointerByReference();
        LIBRARY.mw_design(engine, request, result);
        return take(result);
    }

    @Override
    public void close() {
        LIBRARY.mw_engine_free(engine);
    }

    private static String take(PointerByReference text) {
        String copy = text.getValue().getString(0, "UTF-8");
        LIBRARY.mw_string_free(text.getValue());
        return copy;
    }

    public static void main(String[] arguments) {
        try (var quote = new Quote(null)) {
            String request = arguments.length > 0 ? arguments[0] : "{\"concrete\": {\"class\": \"C30/37\"}}";
            System.out.println(quote.design(request));
        }
    }
}
