using System;

namespace Evenmatch
{
    /// <summary>Reads and writes a client's saved state, without ever failing the game.</summary>
    internal sealed class Saving
    {
        const int FormatVersion = 2;

        readonly Context context;
        IStorage storage;

        public Saving(IStorage storage, Context context)
        {
            this.storage = storage;
            this.context = context;
            context.MostUnsentBytes = Math.Max((storage as ISmallStorage)?.MostUnsentBytes ?? int.MaxValue, 0);
        }

        public Document Load()
        {
            string text;
            try
            {
                text = storage?.Load() ?? "";
            }
            catch (Exception error)
            {
                return LeaveAlone($"cannot be read ({error.Message})");
            }
            Document state = Document.Parse(text);
            double version = state.Number("format_version");
            if (version == 0)
            {
                if (text != "") context.LogOnce("load", "the saved state is damaged, so it starts afresh.");
                return new Document();
            }
            if (version > FormatVersion) return LeaveAlone("is from a newer release");
            if (state.Text("game") != context.Settings.Game) return LeaveAlone("is another game's");
            return version == 1 ? Version1.State(state, !context.Plan.Rules.IsEmpty) : state;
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

        Document LeaveAlone(string problem)
        {
            storage = null;
            context.LogOnce("load", $"the saved state {problem}, so nothing is saved in this run.");
            return new Document();
        }
    }
}
