//! Saving from a host that has no button, and importing.

use std::fs;

use serde_json::json;

use crate::home::Home;

#[test]
fn an_agent_can_save_only_if_the_config_allows_it() {
    let home = Home::new();
    let note = "Kelp is a plant.\n\n    It  grows fast.";
    let mut server = home.serve();
    assert!(
        server
            .call("knowledge_save", json!({"text": note}))
            .is_error
    );
    assert!(!home.vault().exists());

    home.configure("allowSave: true");
    let mut server = home.serve();
    assert_eq!(server.tool_names()[4..], ["knowledge_save"]);
    assert!(
        !server.handshake["instructions"]
            .as_str()
            .unwrap()
            .contains("only read")
    );
    let saved = server.call("knowledge_save", json!({"text": note}));
    let raw = home.text(saved.structured["rawPath"].as_str().unwrap());
    assert!(raw.ends_with(note) && raw.contains("source: \"assistant\""));
    assert!(
        saved
            .success()
            .ends_with("Its draft page is wiki/概念/Kelp.")
    );
    assert_eq!(
        home.run(&["status", "--json"]).json()["queue"]["pending"],
        1
    );
    assert_eq!(
        server
            .call("knowledge_save", json!({"text": " "}))
            .failure(),
        "the note is empty. Pass the text to save."
    );
}

/// A PDF with one line of text.
fn pdf(line: &str) -> String {
    let drawing = format!("BT /F 9 Tf ({line})Tj ET");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        &format!(
            "<</Length {}>>\nstream\n{drawing}\nendstream",
            drawing.len()
        ),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ];
    let mut file = String::from("%PDF-1.4\n");
    let mut table = String::from("xref\n0 6\n0000000000 65535 f \n");
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let start = file.len();
    format!("{file}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{start}\n%%EOF")
}

#[test]
fn a_folder_is_imported_once_and_a_bad_file_stops_nothing() {
    let home = Home::new();
    home.put("Mine.md", "Already in the vault.");
    let inbox = home.path().join("inbox");
    fs::create_dir_all(inbox.join("deep/.hidden")).unwrap();
    for (file, content) in [
        ("a.md", "# Kelp\n\nA plant.\n".to_owned()),
        ("copy.txt", "\u{FEFF}# Kelp\r\n\r\nA plant.\r\n".to_owned()),
        ("deep/long.txt", "The tide turns twice a day. ".repeat(300)),
        ("deep/warranty.PDF", pdf("The compressor is covered.")),
        ("deep/.hidden/x.md", "Hidden".to_owned()),
        ("empty.md", String::new()),
        ("photo.png", "Not text".to_owned()),
        ("scan.pdf", pdf("")),
    ] {
        fs::write(inbox.join(file), content).unwrap();
    }
    let first = home.run(&["import", "inbox", ".dsh/knowledge"]);
    assert_eq!(
        first.stdout.replace('\\', "/"),
        "Saved 3 of 7 files.\n\
         Skipped, as already in the vault or empty: 3.\n\
         Not saved: `inbox/scan.pdf` has no text that can be read: it is damaged, locked with a password, or only pictures\n\
         Model calls queued: at least 4. `dsh-knowledge organize` or a server with a model makes them.\n"
    );
    assert!(
        first
            .failure()
            .contains("1 of the files could not be saved")
    );
    assert!(
        home.run(&["search", "compressor"])
            .success()
            .contains("资料/")
    );

    let before = home.files();
    let again = home
        .run(&["import", "inbox/deep", "inbox/a.md", "--json"])
        .json();
    assert_eq!(
        (&again["saved"], &again["modelCalls"]),
        (&json!([]), &json!(0))
    );
    assert!(
        home.run(&["import", "nowhere"])
            .failure()
            .contains("nowhere")
    );
    assert_eq!(home.files(), before);

    let saved = home
        .run(&["save", "--file", "inbox/deep/warranty.PDF", "--json"])
        .json();
    assert!(
        home.text(saved["rawPath"].as_str().unwrap())
            .ends_with("\n\nThe compressor is covered.\n")
    );
}

#[test]
fn a_dash_before_a_word_excludes_it_on_the_command_line() {
    let home = Home::new();
    home.put("Roof.md", "roof tiles");
    home.put("Shed.md", "roof felt");
    let found = home
        .run(&["search", "-tiles", "roof", "-n5", "--json"])
        .json();
    assert_eq!(found["results"].as_array().unwrap().len(), 1);
    assert_eq!(found["results"][0]["path"], "Shed");
}
