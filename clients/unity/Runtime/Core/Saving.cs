using System;

namespace Evenmatch
{
    /// <summary>Reads and writes a client's saved state, without ever failing the game.</summary>
    internal sealed class Saving
    {
        const int FormatVersion = 2;
        const string Damaged = "is damaged";

        readonly Context context;
        IStorage storage;

        public Saving(IStorage storage, Context context)
        {
            this.storage = storage;
            this.context = context;
            context.MostUnsentBytes = Math.Max((storage as ISmallStorage)?.MostUnsentBytes ?? int.MaxValue, 0);
        }

        /// <summary>Of a saved state or a fallback file. Null if it can be used.</summary>
        public static string ProblemWith(Document file, string game) =>
            file.Number("format_version") == 0 ? Damaged
            : file.Number("format_version") > FormatVersion ? "is in the format of a newer release"
            : file.Text("game") != game ? $"is for game {Context.Quote(file.Text("game"))}, not {Context.Quote(game)}"
            : null;

        public Document Load()
        {
            string problem;
            try
            {
                string text = storage?.Load() ?? "";
                Document state = Document.Parse(text);
                problem = text == "" ? null : ProblemWith(state, context.Settings.Game);
                if (problem == null)
                    return state.Number("format_version") == 1 ? Version1.State(state, !context.Plan.Rules.IsEmpty) : state;
            }
            catch (Exception error)
            {
                problem = $"cannot be read ({error.Message})";
            }
            if (problem != Damaged) storage = null;
            string outcome = problem == Damaged ? "it starts afresh" : "nothing is saved in this run";
            context.LogOnce("load", $"the saved state {problem}, so {outcome}.");
            return new Document();
        }

        public void Save(Document state)
        {
            state = new Document { ["format_version"] = FormatVersion, ["game"] = context.Settings.Game }.With(state);
            try
            {
                if (storage is FileStorage file) file.SaveJson(state);
                else storage?.Save(JsonWriter.Text(state));
                context.IsUnsaved = false;
            }
            catch (Exception error)
            {
                context.LogOnce("save", $"the state cannot be saved ({error.Message}).");
            }
        }
    }
}
